"""The public view: the one place that decides what may be shown."""
