"""One library-free chart per view, and the renderers that draw it."""
