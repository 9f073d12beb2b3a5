"""The web app's navigation. Start it with `soundsight app` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from engine.server.cookie import VisitorCookie
from engine.server.routes import routes
from pages.parts import shell


def main() -> None:
    shell.set_up_page()
    pages = [
        st.Page("pages/locate.py", title="Locate", icon=":material/my_location:", default=True),
        st.Page("pages/compare.py", title="Compare", icon=":material/compare:"),
        st.Page("pages/correct.py", title="Correct", icon=":material/brush:"),
        st.Page("pages/sync.py", title="Sync", icon=":material/sync_alt:"),
        st.Page("pages/track.py", title="Track", icon=":material/route:"),
        st.Page("pages/gallery.py", title="Gallery", icon=":material/grid_view:"),
        st.Page("pages/shared.py", title="Shared", visibility="hidden"),
    ]
    shell.run(st.navigation(pages, position="top"))


app = st.App(
    main,
    lifespan=shell.lifespan,
    routes=routes(st.get_option("server.baseUrlPath")),
    middleware=[Middleware(VisitorCookie)],
    on_script_error=shell.apologise,
)
