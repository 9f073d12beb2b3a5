import anyio
import pytest
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, PlainTextResponse

from engine.server.cookie import COOKIE, VisitorCookie


def headers_sent(response, **request_headers):
    sent = []

    async def send(message):
        sent.append(message)

    raw = [(name.replace("_", "-").encode(), value.encode()) for name, value in request_headers.items()]
    anyio.run(VisitorCookie(response), {"type": "http", "path": "/", "headers": raw}, None, send)
    return Headers(raw=sent[0]["headers"])


def test_each_new_browser_gets_its_own_cookie_which_no_script_or_cache_can_take():
    first, second = headers_sent(HTMLResponse()), headers_sent(HTMLResponse())
    assert first["set-cookie"] != second["set-cookie"]
    assert "HttpOnly" in first["set-cookie"]
    assert first["cache-control"] == "no-store"


@pytest.mark.parametrize(("scheme", "reach"), [("http", "SameSite=Lax"), ("https", "Secure; Partitioned")])
def test_the_cookie_works_in_a_hosting_services_frame(scheme, reach):
    assert headers_sent(HTMLResponse(), x_forwarded_proto=scheme)["set-cookie"].endswith(reach)


def test_a_cookie_is_renewed_as_it_is_and_never_sent_with_a_file():
    kept = f"{COOKIE}={'kept' * 8}"
    assert headers_sent(HTMLResponse(), cookie=kept)["set-cookie"].startswith(f"{kept}; Max-Age=")
    assert "set-cookie" not in headers_sent(PlainTextResponse())
