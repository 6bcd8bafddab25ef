"""Lets a hook command hand its event to a server that is already running, which spares it the start-up."""
