"""Who is alike, and why."""
