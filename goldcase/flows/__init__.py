"""The order of steps for each job. The only code that imports Prefect."""
