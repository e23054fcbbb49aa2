"""Programs as other languages."""
