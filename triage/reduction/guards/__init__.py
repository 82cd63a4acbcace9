"""What a candidate must keep besides the failure."""
