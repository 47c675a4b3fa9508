from celery import Celery

from orchestration.tasks import BEAT_SCHEDULE

app = Celery("shop", broker="memory://", include=["orchestration.tasks"])
app.conf.beat_schedule = BEAT_SCHEDULE
