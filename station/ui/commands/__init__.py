"""What the commands of all benches share. It imports no Qt."""
