"""What surrounds the results on every page: the theme, tabs, templates and the maintainers' Markdown."""
