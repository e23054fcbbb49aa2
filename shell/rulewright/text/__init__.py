"""Words, stems and sentences."""
