"""The statements on the hot path. Each takes one JSON document and gives one back.

One text parameter is far cheaper to build in Python than arrays of typed ones, and gives the
planner no reason to plan again.
"""

from orchestration.storage.statements import Statement

_ROW = "json_build_array(kind, key, value, meta, checkpoint, date_part('epoch', at))"

# An entry is [run, position, kind, key, value, meta, checkpoint, at].
_INSERT_ENTRIES = """
    INSERT INTO orchestration_journal (run_id, position, kind, key, value, meta, checkpoint, at)
    SELECT (e->>0)::uuid, (e->>1)::int, e->>2, e->>3, e->>4, e->>5, (e->6)::bool,
           to_timestamp((e->7)::float8)
    FROM jsonb_array_elements($1::jsonb->'entries') e
"""
_WORK_IS_STOPPED = "EXISTS (SELECT FROM orchestration_stop WHERE kind = 'work')"
_UNENDED = "NOT (status IN ('done', 'failed', 'cancelled'))"

# The row is locked as the fence is checked: a mere look would let a stale write commit after a
# takeover. A row that someone else has locked is skipped, so that it cannot hold up the batch.
_HELD = """
    SELECT w.*, r.suspending, r.wakes <> w.wakes AS woken
    FROM jsonb_to_recordset($1::jsonb->'writes') AS w (
        id uuid, fence int, wakes int, version text, status text, reason text, detail text,
        waiting_on text, due float8, crashes int, in_process bool
    ), LATERAL (
        SELECT suspending, wakes FROM orchestration_run
        WHERE id = w.id AND fence = w.fence FOR NO KEY UPDATE SKIP LOCKED
    ) r
"""
_MOVED = f"""
    UPDATE orchestration_run r SET
        status = next.status, version = w.version, fence = r.fence + 1, changed_at = now(),
        reason = CASE WHEN next.status = w.status THEN w.reason ELSE '' END,
        detail = w.detail, waiting_on = w.waiting_on, crashes = w.crashes, suspending = false,
        in_process = w.in_process,
        due_at = CASE
            WHEN next.status = 'waiting' THEN to_timestamp(w.due)
            WHEN next.status = 'ready' AND w.status = 'waiting' THEN now()
            WHEN next.status = 'ready' THEN now() + coalesce(w.due, 0) * interval '1 second' END,
        has_turn = r.has_turn AND next.status NOT IN ('done', 'failed'),
        inbox = CASE WHEN w.woken OR w.status = 'ready' THEN r.inbox END
    FROM held w, LATERAL (SELECT CASE
        WHEN w.suspending AND w.status IN ('waiting', 'ready') THEN 'suspended'
        WHEN w.woken AND w.status = 'waiting' THEN 'ready'
        ELSE w.status END AS status) next
    WHERE r.id = w.id AND w.status IS NOT NULL
    RETURNING r.id, r.status = 'ready' OR (r.lock > '' AND NOT r.has_turn AND EXISTS (
        SELECT FROM orchestration_run
        WHERE lock = r.lock AND lock > '' AND {_UNENDED} AND id <> r.id
    )) AS more_due
"""
_CREATED = """
    INSERT INTO orchestration_run
        (id, workflow, version, status, reason, detail, waiting_on, fence, in_process)
    SELECT id, workflow, version, coalesce(status, 'running'), coalesce(reason, ''),
           coalesce(detail, ''), coalesce(waiting_on, ''), (status IS NOT NULL)::int, true
    FROM jsonb_to_recordset($1::jsonb->'new') AS n (
        id uuid, workflow text, version text, status text, reason text, detail text, waiting_on text
    ) ON CONFLICT DO NOTHING RETURNING id
"""


def _append(*, creates: bool, moves: bool) -> Statement:
    """PostgreSQL sets up every part of a statement on each call, so leave out what is not needed.

    Entries that are already there are a repeat of a write whose reply was lost.
    """
    accepted = "SELECT id FROM held" + " UNION ALL SELECT id FROM created" * creates
    return Statement(f"""
        WITH held AS ({_HELD}),
        {f"created AS ({_CREATED})," * creates}
        {f"moved AS ({_MOVED})," * moves}
        entries AS (
            {_INSERT_ENTRIES} WHERE (e->>0)::uuid = ANY (ARRAY({accepted})) ON CONFLICT DO NOTHING
        )
        SELECT json_build_array(
            ARRAY({accepted}),
            ARRAY(SELECT id FROM held WHERE suspending OR (NOT in_process AND {_WORK_IS_STOPPED})),
            {"ARRAY(SELECT id FROM moved WHERE more_due)" if moves else "ARRAY[]::uuid[]"}
        )
    """)


APPEND = {(c, m): _append(creates=c, moves=m) for c in (False, True) for m in (False, True)}

# The last statement of an application's transaction. It waits for the row rather than skip it, and
# sees to it that a process which freezes before its commit does not keep that row for ever.
APPEND_LAST = Statement(f"""
    WITH held AS (
        SELECT suspending OR (NOT in_process AND {_WORK_IS_STOPPED}) AS halt
        FROM orchestration_run
        WHERE id = ($1::jsonb->>'id')::uuid AND fence = ($1::jsonb->'fence')::int FOR NO KEY UPDATE
    ), entries AS ({_INSERT_ENTRIES} WHERE NOT (SELECT halt FROM held) ON CONFLICT DO NOTHING)
    SELECT json_build_array(
        (SELECT halt FROM held),
        set_config('idle_in_transaction_session_timeout', $1::jsonb->>'patience', true)
    )
""")

INSERT_ENTRIES = Statement(_INSERT_ENTRIES)

FENCES = Statement("""
    SELECT coalesce(json_object_agg(id, fence), '{}') FROM orchestration_run
    WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text($1::jsonb)::uuid))
""")

START = Statement(f"""
    WITH created AS (
        INSERT INTO orchestration_run
            (id, workflow, version, status, lock, reference, owner, due_at, created_at)
        SELECT id, workflow, version, 'ready', lock, reference, owner, now(), clock_timestamp()
        FROM jsonb_to_record($1::jsonb) AS n (
            id uuid, workflow text, version text, lock text, reference text, owner text
        ) ON CONFLICT (id) DO NOTHING RETURNING id
    ), entries AS ({_INSERT_ENTRIES} WHERE EXISTS (SELECT FROM created))
    SELECT to_json(EXISTS (SELECT FROM created))
""")

WAKE = Statement("""
    WITH woken AS (
        UPDATE orchestration_run SET
            wakes = wakes + 1,
            status = CASE status WHEN 'waiting' THEN 'ready' ELSE status END,
            reason = CASE status WHEN 'waiting' THEN '' ELSE reason END,
            due_at = CASE status WHEN 'waiting' THEN now() ELSE due_at END,
            changed_at = CASE status WHEN 'waiting' THEN now() ELSE changed_at END
        WHERE id = ($1::jsonb->>0)::uuid AND status NOT IN ('done', 'cancelled')
        RETURNING status
    )
    SELECT to_json(EXISTS (SELECT FROM woken WHERE status = 'ready'))
""")

# Leases are on the database's clock. Timers are on the application's, which set them.
_IS_DUE = """
    due_at <= greatest(now(), to_timestamp(($1::jsonb->'now')::float8))
    AND due_at <= CASE status
        WHEN 'waiting' THEN to_timestamp(($1::jsonb->'now')::float8) ELSE now() END
"""
_POSITION = "(SELECT max(position) FROM orchestration_journal WHERE run_id = r.id)"

CLAIM = Statement(f"""
    WITH claimed AS (
        UPDATE orchestration_run r SET
            status = 'running', reason = '', fence = fence + 1, changed_at = now(),
            due_at = now() + ($1::jsonb->'lease')::float8 * interval '1 second',
            worker = $1::jsonb->>'worker', has_turn = lock > '', in_process = false,
            crashes = CASE
                WHEN status <> 'running' THEN crashes
                WHEN crash_position = {_POSITION} THEN crashes + 1 ELSE 1 END,
            crash_position = CASE WHEN status = 'running' THEN {_POSITION} END
        WHERE id = ANY (ARRAY(
            SELECT id FROM orchestration_run due
            WHERE {_IS_DUE}
            AND $1::jsonb->'workflows' ? (workflow || '@' || version)
            AND (status = 'running' AND crashes >= 2) = ($1::jsonb->'suspects')::bool
            AND (lock = '' OR has_turn OR NOT EXISTS (
                SELECT FROM orchestration_run
                WHERE lock = due.lock AND lock > '' AND {_UNENDED}
                AND (has_turn OR (created_at, id) < (due.created_at, due.id))
            ))
            AND NOT {_WORK_IS_STOPPED}
            ORDER BY due_at LIMIT ($1::jsonb->'limit')::int FOR NO KEY UPDATE SKIP LOCKED
        ))
        RETURNING id, workflow, version, fence, wakes, reference, crashes, suspending, inbox
    )
    SELECT coalesce(json_agg(claimed), '[]') FROM claimed
""")

# Apart from the claim, whose snapshot may be older than the previous holder's last write.
JOURNALS = Statement(f"""
    SELECT json_agg(
        (SELECT json_agg({_ROW} ORDER BY position)
         FROM orchestration_journal WHERE run_id = id::uuid)
        ORDER BY number
    ) FROM jsonb_array_elements_text($1::jsonb) WITH ORDINALITY AS wanted (id, number)
""")

READ = Statement(f"""
    SELECT json_build_object(
        'workflow', workflow, 'status', status, 'reason', reason, 'detail', detail, 'fence', fence,
        'wakes', wakes, 'reference', reference, 'inbox', inbox, 'version', version,
        'free', status <> 'suspended' AND lock = ''
            AND (in_process OR status NOT IN ('ready', 'running')),
        'journal', ARRAY(
            SELECT {_ROW} FROM orchestration_journal
            WHERE run_id = r.id AND position >= coalesce(($1::jsonb->'from')::int, 0)
            AND (kind = $1::jsonb->>'kind' OR NOT $1::jsonb ? 'kind')
            ORDER BY position
        )
    ) FROM orchestration_run r WHERE id = ($1::jsonb->>'id')::uuid
""")

# A finished run's last entry is its output.
ENDING = Statement("""
    SELECT json_build_array(status, detail, workflow, version, CASE WHEN status = 'done' THEN (
        SELECT value FROM orchestration_journal WHERE run_id = r.id ORDER BY position DESC LIMIT 1
    ) END) FROM orchestration_run r WHERE id = ($1::jsonb->>0)::uuid
""")

RENEW = Statement("""
    WITH renewed AS (
        UPDATE orchestration_run
        SET due_at = now() + ($1::jsonb->'lease')::float8 * interval '1 second'
        WHERE id = ANY (ARRAY(
            SELECT r.id FROM jsonb_each($1::jsonb->'fences') mine, LATERAL (
                SELECT id FROM orchestration_run
                WHERE id = mine.key::uuid AND fence = mine.value::int FOR NO KEY UPDATE SKIP LOCKED
            ) r
        )) RETURNING id
    )
    SELECT to_json(ARRAY(SELECT id FROM renewed))
""")

DUE_WORKFLOWS = Statement(f"""
    SELECT to_json(ARRAY(
        SELECT DISTINCT workflow FROM orchestration_run
        WHERE {_IS_DUE} AND $1::jsonb->'names' ? workflow
    ))
""")

TAKE_CAP_LOCK = Statement("""
    SELECT to_json(
        pg_advisory_xact_lock(hashtextextended('orchestration:' || ($1::jsonb->>0), 0))::text)
""")

COUNT_RUNNING = Statement("""
    SELECT to_json(count(*)) FROM orchestration_run
    WHERE status = 'running' AND due_at > now() AND workflow = $1::jsonb->>0
""")
