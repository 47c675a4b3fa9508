"""Heartbeats, and holding the runs that no live worker has the code for."""

from orchestration.storage.statements import Statement

BEAT_SECONDS = 5
# A worker that has been silent this long counts as gone.
SILENCE_SECONDS = 20

BEAT = Statement("""
    INSERT INTO orchestration_heartbeat
        (name, started_at, seen_at, worked_at, message_at, running, stalled_seconds, workflows)
    SELECT name, now(), now(), now() - worked * interval '1 second',
           now() - message * interval '1 second', running, stalled, workflows
    FROM jsonb_to_record($1::jsonb) AS b (
        name text, worked float8, message float8, running int, stalled float8, workflows text[]
    )
    ON CONFLICT (name) DO UPDATE SET
        seen_at = now(), worked_at = excluded.worked_at, message_at = excluded.message_at,
        running = excluded.running, stalled_seconds = excluded.stalled_seconds,
        workflows = excluded.workflows
""")

LEAVE = Statement("DELETE FROM orchestration_heartbeat WHERE name = $1::jsonb->>0")

# The hold ends by itself once a worker with the code is there, as during a rolling deployment.
SORT_STRANDED = Statement(f"""
    WITH served AS (
        SELECT unnest(workflows) AS name FROM orchestration_heartbeat
        WHERE seen_at > now() - interval '{SILENCE_SECONDS} seconds'
        UNION SELECT jsonb_array_elements_text($1::jsonb->'workflows')
    ), held AS (
        UPDATE orchestration_run SET
            status = 'held', reason = 'run.no_worker', due_at = NULL, fence = fence + 1,
            changed_at = now(),
            detail = format(
                'No worker has version %s of workflow %L. Name its module in the workflows '
                'setting, or add a migration from that version.', version, workflow
            )
        WHERE id = ANY (ARRAY(
            SELECT id FROM orchestration_run
            WHERE due_at <= now() - ($1::jsonb->'grace')::float8 * interval '1 second'
            AND workflow || '@' || version NOT IN (SELECT name FROM served)
            FOR NO KEY UPDATE SKIP LOCKED
        )) RETURNING detail
    ), freed AS (
        UPDATE orchestration_run SET
            status = 'ready', reason = '', detail = '', due_at = now(), changed_at = now()
        WHERE id = ANY (ARRAY(
            SELECT id FROM orchestration_run
            WHERE status = 'held' AND reason = 'run.no_worker'
            AND $1::jsonb->'workflows' ? (workflow || '@' || version)
            FOR NO KEY UPDATE SKIP LOCKED
        ))
    )
    SELECT to_json(ARRAY(SELECT DISTINCT detail FROM held))
""")
