"""Each job as a short list of steps, and running those on Prefect and Dask."""
