"""The project file, its migrations and its backups."""
