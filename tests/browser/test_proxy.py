"""The app behind nginx with the manual's configuration: HTTPS, a path prefix, and another site's frame."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, free_port, wait_until_listening
from engine import open_clip
from engine.server.cookie import COOKIE
from tests.media.slate import run

MANUAL = Path(__file__).parents[2] / "docs" / "hosting.md"
NGINX = """daemon off; master_process off; pid pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp;
    scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {app}
        {app_without_cookies}
        location /favicon.ico {{ return 204; }}
        location /site {{
            default_type text/html;
            return 200 '<iframe src="https://127.0.0.1:{port}/$arg_app/sync" width=1300 height=800></iframe>';
        }}
    }}
}}"""


@pytest.fixture(scope="module")
def port(server, tmp_path_factory):
    run("nginx", "-v")
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    run("openssl", *certificate.split(), cwd=folder)
    app = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    app = app.replace("http://127.0.0.1:8501", server.url)
    without = app.replace("/soundsight/ {", '/no-cookies/ { proxy_set_header Cookie "";')
    (folder / "nginx.conf").write_text(NGINX.format(port=port, app=app, app_without_cookies=without))
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_until_listening(nginx, port)
            yield port
        finally:
            nginx.terminate()


@pytest.fixture(scope="module")
def browser():
    """It takes the test's own certificate, also for downloads, and blocks third-party cookies."""
    with chromium("--ignore-certificate-errors", "--test-third-party-cookie-phaseout") as started:
        yield started


class Framed:
    """A page whose content is that of its frame."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        frame = self.page.frames[1]
        return getattr(frame if hasattr(frame, name) else self.page, name)


@pytest.mark.parametrize("app", ["soundsight", "no-cookies"])
def test_a_visitor_uploads_downloads_and_shares_in_another_sites_frame(
    new_visitor, port, ball_video, tmp_path, app
):
    maker, guest = (new_visitor(), new_visitor())
    page = maker.page
    page.goto(f"https://localhost:{port}/site?app={app}")  # localhost and 127.0.0.1 are two sites
    maker.page = Framed(page)
    maker.upload(ball_video)
    expect(maker.headline).to_have_text("The sound is in sync.")
    assert open_clip(maker.download("Repaired video", tmp_path)).duration_s == 6

    link = maker.publish()
    assert link.startswith(f"https://127.0.0.1:{port}/{app}/shared?link=")
    guest.page.goto(link)
    expect(guest.headline).to_have_text("The sound is in sync.")
    guest.press("Play")
    guest.wait_for_motion()
    guest.press("Carry on in my own copy")
    guest.wait_for_clip(ball_video.name)

    if app == "soundsight":
        page.reload()
        maker.wait_for_clip(ball_video.name)
        cookies = [each for each in maker.context.cookies() if each["name"] == COOKIE]
        assert [(each["path"], each["secure"]) for each in cookies] == [("/soundsight", True)]
