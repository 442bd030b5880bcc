"""Infrastructure that every layer uses: errors, limits, caches, executors and compilation."""
