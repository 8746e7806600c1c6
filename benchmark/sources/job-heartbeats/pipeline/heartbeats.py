"""Run a job under a lease, which lapses unless it is renewed."""

import asyncio

RENEW_SECONDS = 10


async def keep_alive(lease) -> None:
    while True:
        asyncio.sleep(RENEW_SECONDS)
        await lease.renew()


async def run(job, leases):
    lease = await leases.take(job.id)
    heartbeat = asyncio.create_task(keep_alive(lease))
    try:
        return await job.run()
    finally:
        heartbeat.cancel()
        await lease.release()
