from types import SimpleNamespace

from lendwright.config.home import Home


def test_a_process_that_ends_unasked_is_named_with_its_last_words(settings, tmp_path):
    from lendwright.drill.fleet import Member

    settings.HOME = Home(tmp_path)
    log = "09:00:01 critical Unrecoverable error\nValueError: no\n09:00:02 info    loan.confirmed\n"
    (tmp_path / "beat-7.log").write_text(log)
    ended = SimpleNamespace(role="beat", process=SimpleNamespace(pid=7, exitcode=1))
    assert Member.obituary(ended).split("\n    ") == [
        "The beat 7 ended unasked with status 1, and was replaced.",
        "09:00:01 critical Unrecoverable error",
        "ValueError: no",
    ]
