"""What the user asked for, on the command line or anywhere else that shows."""
