"""Charts, designed with Altair and drawn as inline SVG."""
