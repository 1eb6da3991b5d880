"""What chord is sounding, from symbols, a keyboard or a melody."""
