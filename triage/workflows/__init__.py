"""One plain function per verb."""
