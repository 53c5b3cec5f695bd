"""One file for each verb. The command line calls the function of the same name."""
