from engine.server.markup import notice_html


def test_a_notice_sets_only_its_own_commands_as_code():
    shown = notice_html("`<b>`.mp4 failed: run `soundsight models`.")
    assert ">`&lt;b&gt;`.mp4 failed: run <code>soundsight models</code>.<" in shown
