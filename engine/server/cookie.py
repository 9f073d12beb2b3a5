"""A random cookie that tells one browser from another, so that a reloaded tab finds its files again."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "soundsight_visitor"
_LIFE_S = 365 * 86400


@dataclass
class VisitorCookie:
    """Middleware that gives a browser the cookie with each page, so that it lasts while the app is in use."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("set-cookie", _cookie(HTTPConnection(scope)))
                    headers["cache-control"] = "no-store"  # or a proxy could give it to the next visitor
            await send(message)

        return await self.app(scope, receive, send_with_cookie)


def _cookie(request: HTTPConnection) -> str:
    token = request.cookies.get(COOKIE, "")
    token = token if re.fullmatch(r"[\w-]{20,100}", token, re.ASCII) else secrets.token_urlsafe(32)
    # Hosting services show the app in a frame on their own site, where only a partitioned cookie is kept.
    secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
    reach = "SameSite=None; Secure; Partitioned" if secure else "SameSite=Lax"
    # With no Path it goes only to the page's own folder, and not to other apps behind the same proxy.
    return f"{COOKIE}={token}; Max-Age={_LIFE_S}; HttpOnly; {reach}"
