"""What the pages share. Modules that worker processes import do not import Streamlit."""
