"""The main window, which composes all other UI packages."""
