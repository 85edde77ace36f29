"""The ways in which people drive CMake, and the form that a fix must take to last in each."""
