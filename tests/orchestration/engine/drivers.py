"""One way to drive a run, whichever store keeps it and whichever process executes it."""

import asyncio
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from orchestration import RunFailed, RunHeld, WorkflowRunResult
from tests.support.stack import CHECKOUT
from tests.support.waiting import eventually

FLOWS = '["tests.orchestration.engine.flows", "tests.orchestration.engine.worker_flows"]'


@dataclass
class Seen:
    events: WorkflowRunResult
    error: Exception | None = None

    @property
    def output(self):
        assert self.error is None
        (output,) = self.events.get_outputs()
        return output

    @property
    def questions(self):
        assert self.error is None
        return {event.request_id: event.data for event in self.events.get_request_info_events()}

    def id_of(self, data):
        return next(request_id for request_id, shown in self.questions.items() if shown == data)


class InProcess:
    """Every resume uses a new instance, so that only the store can carry the run over."""

    def __init__(self, storage):
        self.storage = storage

    def start(self, flow, message):
        self.flow = flow
        return self._run(message=message)

    def answer(self, responses):
        latest = self.history()[-1].checkpoint_id
        return self._run(checkpoint_id=latest, responses=responses)

    def resume(self):
        return self.answer(None)

    def fork(self, checkpoint):
        return self._run(checkpoint_id=checkpoint.checkpoint_id)

    def history(self):
        return asyncio.run(self.storage.history(self.run_id))

    def state(self):
        return asyncio.run(self.storage.load_state(self.run_id))

    def watch(self, flow, message, on_event):
        self.flow = flow
        return self._run(on_event, message=message)

    def _run(self, on_event=lambda event: None, **request):
        built = self.flow.build(checkpoint_storage=self.storage)

        async def follow():
            stream = built.run(stream=True, **request)
            try:
                async for event in stream:
                    on_event(event)
            except Exception as error:
                if not stream.updates:
                    raise
                return Seen(await stream.get_final_response(), error)
            return Seen(await stream.get_final_response())

        seen = asyncio.run(follow())
        self.run_id = built.run_id
        return seen


class OnWorker:
    def start(self, flow, message):
        return self.watch(flow, message, lambda event: None)

    def answer(self, responses):
        for request_id, value in responses.items():
            self.handle.respond(request_id, value)
        return self._follow()

    def resume(self):
        assert self.handle.resume()
        return self._follow()

    def fork(self, checkpoint):
        self.handle = self.handle.fork(checkpoint.checkpoint_id)
        return self._follow()

    def history(self):
        return self.handle.history()

    def state(self):
        return self.handle.state()

    def watch(self, flow, message, on_event):
        self.handle = flow.start(message)
        return self._follow(on_event)

    def _follow(self, on_event=lambda event: None):
        events = []
        for event in self.handle.stream(timeout=60):
            on_event(event)
            events.append(event)
        seen = Seen(WorkflowRunResult(events))
        if seen.events.get_final_state() == "FAILED":
            try:
                self.handle.result(0)
            except (RunFailed, RunHeld) as error:
                seen.error = error.__cause__ or error
        return seen


@contextmanager
def celery_worker(**settings):
    """A real `lendwright worker` on the test database."""
    from orchestration.models import Heartbeat

    settings = {"workflows": FLOWS, "poll_seconds": 0.05, **settings}
    env = {f"LENDWRIGHT_{name.upper()}": str(value) for name, value in settings.items()}
    env = {**os.environ, "DJANGO_SETTINGS_MODULE": "lendwright.settings", **env}
    process = subprocess.Popen(
        [sys.executable, "-m", "lendwright", "worker"], env=env, cwd=CHECKOUT
    )
    try:
        mine = Heartbeat.objects.filter(name__contains=f":{process.pid}:")
        eventually(lambda: process.poll() is not None or mine.exists())
        yield process
    finally:
        process.kill()
        process.wait()
