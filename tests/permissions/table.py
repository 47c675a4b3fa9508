"""Who may call each URL. Everyone else must be refused, and a URL with no line here fails.

A line gives every method that the URL takes. Names in braces are things in `world.py`, where
`owner` has asked for the loans and `supervisor` reviews them.
"""

ADMINISTRATORS = ("admin",)
DESK = ("desk", "admin")
REVIEWERS = ("supervisor", "other_supervisor", *DESK)
SIGNED_IN = ("owner", "outsider", *REVIEWERS)
ANYONE = ("anonymous", "deactivated", *SIGNED_IN)

OWNER = ("owner", "admin")
LOAN_EDITORS = ("owner", *DESK)
LOAN_READERS = ("supervisor", *LOAN_EDITORS)
PROPOSAL_READERS = ("owner", "supervisor", "admin")
ITS_SUPERVISOR = ("supervisor",)
ITS_SUPERVISOR_OR_ADMIN = ("supervisor", "admin")

TABLE = {
    ANYONE: """
        GET         /feed/{feed}.ics
        GET POST    /welcome/{invitation}/
        GET POST    /accounts/login/
        GET POST    /accounts/logout/
        GET         /accounts/inactive/
        GET POST    /accounts/signup/
        GET         /accounts/confirm-email/
        GET         /accounts/confirm-email/unknown/
        GET POST    /accounts/login/code/confirm/
        GET POST    /accounts/password/reset/
        GET         /accounts/password/reset/done/
        GET POST    /accounts/password/reset/key/1-unknown/
        GET         /accounts/password/reset/key/done/
        GET POST    /accounts/2fa/authenticate/
        GET POST    /admin/login/
    """,
    ("anonymous", *SIGNED_IN): """
        GET         /api/v1/schema/
    """,
    SIGNED_IN: """
        GET POST    /
        GET         /catalogue/
        GET         /catalogue/{model}/
        GET         /catalogue/{model}/photo/
        GET         /media/{photo}
        GET POST    /request/
        GET         /loans/
        GET POST    /loans/calendar/
        GET         /reviews/
        GET POST    /reviews/several/?ids={proposal}
        GET         /reviews/results/?decided={approved}
        GET POST    /notices/
        GET POST    /profile/
        GET POST    /accounts/email/
        GET POST    /accounts/reauthenticate/
        GET POST    /accounts/reauthenticate/code/
        GET POST    /accounts/reauthenticate/code/confirm/
        GET POST    /accounts/password/change/
        GET         /accounts/2fa/
        GET POST    /accounts/2fa/reauthenticate/
        GET POST    /accounts/2fa/totp/activate/
        GET POST    /accounts/2fa/totp/deactivate/
        GET         /accounts/2fa/recovery-codes/
        GET POST    /accounts/2fa/recovery-codes/generate/
        GET         /accounts/2fa/recovery-codes/download/
        POST        /admin/logout/

        GET POST    /api/v1/loans/
        GET         /api/v1/units/
        GET         /api/v1/catalogue/models/
        GET         /api/v1/catalogue/categories/
        GET         /api/v1/catalogue/kits/
        GET         /api/v1/availability/?model=MK190X3&starts_at={day}T10:00Z&ends_at={day}T12:00Z
        GET         /api/v1/availability/days/?model=MK190X3&month={day}
        POST DELETE /api/v1/calendar-feed/
        GET         /api/v1/inbox/
        GET         /api/v1/proposals/
        GET         /api/v1/proposals/clashes/?id={proposal}
        POST        /api/v1/proposals/decide/
        GET         /api/v1/notices/
        POST        /api/v1/notices/read/
    """,
    OWNER: """
        POST        /profile/tokens/{token}/revoke/
    """,
    LOAN_READERS: """
        GET         /loans/{loan}/
        GET         /loans/{loan}/live/
        GET         /api/v1/loans/{loan}/
        GET         /api/v1/loans/{loan}/timeline/
        GET         /api/v1/loans/{returned_for_changes}/suggestion/
    """,
    LOAN_EDITORS: """
        GET POST    /loans/{loan}/change/
        POST        /loans/{loan}/reply/
        POST        /loans/{loan}/choose/
        GET POST    /loans/{booked}/extend/
        GET POST    /loans/{loan}/cancel/
        PATCH       /api/v1/loans/{loan}/
        POST        /api/v1/loans/{loan}/answers/
        POST        /api/v1/loans/{returned_for_changes}/suggestion/
        DELETE      /api/v1/loans/{loan}/change/
        POST        /api/v1/loans/{loan}/cancel/
    """,
    PROPOSAL_READERS: """
        GET         /reviews/{proposal}/
        GET         /reviews/{proposal}/watch/
        GET         /api/v1/proposals/{proposal}/
        GET         /api/v1/proposals/{proposal}/decisions/
    """,
    ITS_SUPERVISOR: """
        POST        /reviews/{proposal}/
        POST        /api/v1/proposals/{proposal}/decisions/
    """,
    ITS_SUPERVISOR_OR_ADMIN: """
        POST        /stand-ins/{stand_in}/end/
        POST        /api/v1/stand-ins/{stand_in}/end/
        POST        /api/v1/proposals/{approved}/withdraw/
    """,
    REVIEWERS: """
        GET POST    /stand-ins/
        GET         /api/v1/reviewers/
        GET POST    /api/v1/stand-ins/
    """,
    DESK: """
        POST        /loans/{loan}/recover/
        GET         /desk/
        GET         /desk/today/pick_ups/
        GET         /desk/walk-up/
        GET         /desk/scan/
        GET POST    /desk/scan/returns/
        GET         /desk/loans/
        GET POST    /desk/loans/{booked}/
        POST        /desk/loans/{loan}/approve/{proposal}/
        GET         /desk/timeline/
        GET         /desk/equipment/
        GET POST    /desk/equipment/models/new/
        GET POST    /desk/equipment/models/{model}/
        GET POST    /desk/equipment/models/{model}/edit/
        POST        /desk/equipment/models/{model}/delete/
        GET         /desk/equipment/units/
        GET POST    /desk/equipment/units/{unit}/
        GET POST    /desk/equipment/units/{unit}/edit/
        POST        /desk/equipment/units/{unit}/delete/
        POST        /desk/equipment/units/{unit}/restore/{downtime}/
        GET         /desk/equipment/labels/
        GET         /desk/equipment/kits/
        GET POST    /desk/equipment/kits/new/
        GET POST    /desk/equipment/kits/{kit}/
        POST        /desk/equipment/kits/{kit}/delete/
        GET         /desk/equipment/categories/
        GET         /desk/equipment/services/
        GET         /desk/reports/
        GET         /desk/reports/overdue/
        GET         /desk/reports/use.csv

        POST        /api/v1/loans/{loan}/recovery/
        GET         /api/v1/desk/today/
        GET         /api/v1/desk/today/pick_ups/
        GET         /api/v1/desk/timeline/
        GET         /api/v1/desk/scan/?code=CAM-1
        GET         /api/v1/loans/{booked}/units/
        POST        /api/v1/loans/{booked}/hand-over/
        POST        /api/v1/loans/{booked}/swap/
        POST        /api/v1/returns/
        GET POST    /api/v1/downtimes/
        DELETE      /api/v1/downtimes/{downtime}/
        GET POST    /api/v1/equipment/models/
        GET PATCH DELETE /api/v1/equipment/models/{model}/
        PUT DELETE  /api/v1/equipment/models/{model}/photo/
        POST        /api/v1/equipment/models/{model}/units/
        PUT         /api/v1/equipment/models/{model}/pool/
        GET         /api/v1/equipment/units/
        GET PATCH DELETE /api/v1/equipment/units/{unit}/
        GET POST    /api/v1/equipment/kits/
        GET PATCH DELETE /api/v1/equipment/kits/{kit}/
        GET         /api/v1/equipment/categories/
        GET         /api/v1/equipment/categories/{category}/
        GET         /api/v1/equipment/services/
        GET         /api/v1/equipment/services/{service}/
        GET         /api/v1/people/colleague/held/
        GET         /api/v1/rules/
        GET         /api/v1/reports/use/
        GET         /api/v1/reports/unmet-demand/
        GET         /api/v1/reports/overdue/
        GET         /api/v1/reports/use.csv
    """,
    ADMINISTRATORS: """
        GET POST    /desk/equipment/categories/new/
        GET POST    /desk/equipment/categories/{category}/
        POST        /desk/equipment/categories/{category}/delete/
        GET POST    /desk/equipment/services/new/
        GET POST    /desk/equipment/services/{service}/
        POST        /desk/equipment/services/{service}/delete/
        GET POST    /desk/rules/
        POST        /api/v1/people/colleague/deactivate/
        GET POST    /import/
        GET POST    /import/{import_job}/
        GET         /import/{import_job}/remarks.csv
        GET POST    /vocabulary/
        POST        /vocabulary/{alias}/remove/
        GET POST    /policy/
        GET         /policy/history/
        GET         /console/
        GET         /console/queues/reviews/
        GET         /console/reconciliation/
        POST        /console/reconciliation/check/
        POST        /console/reconciliation/choose/
        POST        /console/reconciliation/findings/
        GET         /console/operations/
        GET         /console/operations/{operation}/
        GET         /console/operations/{operation}/watch/
        POST        /console/operations/{operation}/resolve/
        POST        /console/operations/{operation}/acknowledge/
        POST        /console/operations/{operation}/check/
        POST        /console/operations/{operation}/retry/
        GET         /console/runs/
        GET POST    /console/runs/{run}/
        GET POST    /console/stops/
        GET         /console/log/
        GET         /console/log/export/
        GET POST    /setup/
        GET POST    /people/
        GET POST    /people/add/
        GET POST    /people/invite/
        GET POST    /people/{person}/
        POST        /people/{person}/access/
        GET POST    /people/{person}/deactivate/
        GET POST    /backups/
        GET POST    /backups/our-bookings.csv
        POST        /backups/strays/{stray}/release/

        POST        /api/v1/equipment/categories/
        PATCH DELETE /api/v1/equipment/categories/{category}/
        POST        /api/v1/equipment/services/
        PATCH DELETE /api/v1/equipment/services/{service}/
        PATCH       /api/v1/rules/
        POST        /api/v1/imports/
        GET PUT     /api/v1/imports/{import_job}/
        POST        /api/v1/imports/{import_job}/start/
        POST        /api/v1/proposals/{proposal}/reassign/
        GET PATCH   /api/v1/policy/
        GET         /api/v1/policy/versions/
        GET         /api/v1/cases/
        GET         /api/v1/cases/reviews/
        GET         /api/v1/metrics/
        GET         /api/v1/operations/
        POST        /api/v1/operations/check/
        POST        /api/v1/operations/resolve/
        GET         /api/v1/operations/{operation}/
        POST        /api/v1/operations/{operation}/resolve/
        POST        /api/v1/operations/{operation}/retry/
        POST        /api/v1/operations/{operation}/acknowledge/
        GET         /api/v1/runs/
        GET         /api/v1/runs/{run}/
        POST        /api/v1/runs/{run}/retry/
        POST        /api/v1/runs/{run}/suspend/
        POST        /api/v1/runs/{run}/resume/
        POST        /api/v1/runs/{run}/migrate/
        POST        /api/v1/runs/{run}/cancel/
        GET POST    /api/v1/stops/
        POST        /api/v1/stops/resume/
        GET         /api/v1/log/
        GET         /api/v1/log/export/

        GET         /admin/

        GET POST    /admin/password_change/
        GET         /admin/password_change/done/
        GET         /admin/jsi18n/
        GET         /admin/autocomplete/?app_label=loans&model_name=unit&field_name=model
        GET         /admin/loans/
        GET         /admin/r/{model_type}/{proposal}/
        GET         /admin/loans/loan
    """,
}

# Sent where a call checks its body before it asks who is calling. Other bodies are empty.
BODIES = {
    "/reviews/{proposal}/": {"verdict": "approve", "digest": "{digest}"},
    "/api/v1/proposals/{proposal}/decisions/": {"verdict": "approve", "digest": "{digest}"},
    "/api/v1/proposals/{approved}/withdraw/": {"comment": "No"},
    "/api/v1/loans/{loan}/recovery/": {"choice": "retry", "reason": "It is back"},
    "/api/v1/equipment/categories/": {"name": "Lights"},
    "/api/v1/equipment/services/": {"name": "Room", "destination": "ledger"},
    "/api/v1/imports/": {"kind": "people", "file": "Username\nnew"},
}

# What an administrator may do in the Django admin, besides reading. Nothing can be deleted there.
ADDED_IN_ADMIN = ["loans/category", "loans/equipmentmodel", "loans/unit"]
DECIDED_IN_ADMIN = ["approvals/reapproval", "approvals/reconciliation"]
READ_IN_ADMIN = [
    "approvals/decision",
    "approvals/notice",
    "approvals/policyversion",
    "approvals/proposal",
    "approvals/standin",
    "lendwright/apitoken",
    "lendwright/backup",
    "loans/alias",
    "loans/booking",
    "loans/claim",
    "loans/custody",
    "loans/deskrules",
    "loans/downtime",
    "loans/kit",
    "loans/linkedservice",
    "loans/loan",
    "loans/loanrequest",
    "loans/person",
    "orchestration/auditentry",
    "orchestration/choreturn",
    "orchestration/destinationstate",
    "orchestration/failedwrite",
    "orchestration/heartbeat",
    "orchestration/operation",
    "orchestration/operationreceipt",
    "orchestration/run",
    "orchestration/stop",
]

# Patterns of allauth's that `lendwright/urls.py` answers first, so that nothing reaches them.
SHADOWED = {"accounts/email/", "accounts/password/set/"}
