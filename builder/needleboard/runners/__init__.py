"""Run other people's programs: a tool over a track, and a case's checks over a patch."""
