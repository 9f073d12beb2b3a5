"""The web app’s pages. Each is a script that app.py names."""
