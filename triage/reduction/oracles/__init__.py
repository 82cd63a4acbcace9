"""What judges a case: a file for each way of running one."""
