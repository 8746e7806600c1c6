"""Wait for the warehouse to finish export jobs."""

import asyncio
import time


class ExportFailed(Exception):
    """The warehouse gave up on a job."""


async def wait_for_export(client, job_id: str, interval: float = 2.0, timeout: float = 600) -> str:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        job = await client.status(job_id)
        if job["state"] == "done":
            return job["url"]
        if job["state"] == "failed":
            raise ExportFailed(job_id)
        time.sleep(interval)
    raise TimeoutError(job_id)


async def wait_for_all(client, job_ids: list[str], interval: float = 2.0) -> list[str]:
    return await asyncio.gather(*(wait_for_export(client, job, interval) for job in job_ids))
