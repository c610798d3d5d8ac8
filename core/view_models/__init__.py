"""Qt-free data and text for the views."""
