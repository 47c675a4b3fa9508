import time
from datetime import timedelta

from django.core.management import call_command
from django.db import connection

from lendwright.models import Allowance
from loans.recovery.actions import compare_by_listing
from orchestration import chore

chore(every=timedelta(seconds=30))(compare_by_listing)


@chore(every=timedelta(days=1))
def forget_expired_sign_ins() -> None:
    call_command("clearsessions")
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM lendwright_cache WHERE expires < now()")
    Allowance.objects.filter(minute__lt=time.time() // 60).delete()
