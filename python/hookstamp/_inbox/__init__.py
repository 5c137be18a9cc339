"""The inbox. The rules and the SQL are the core's: this runs statements and calls handlers."""
