"""The catalogue's widgets: the panel beside the grid, the Catalogue tab and the title dialogs."""
