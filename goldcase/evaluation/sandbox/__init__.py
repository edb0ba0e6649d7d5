"""Where an agent's process runs. Landlock limits its files, and seccomp hands each connection to `network`.

Neither needs root or user namespaces, which Ubuntu's CI runners and Docker's default profile withhold."""
