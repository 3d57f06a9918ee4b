"""What runs the course: exercise checks, and copying and recording the lessons."""
