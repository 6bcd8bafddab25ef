def fill(crib):
    """One record of each kind."""
    crib.call("write_memory_add", text="Prices are kept in whole cents", tags=["money"])
    crib.call("write_xtrace_log_error", command="python app.py", error_output="KeyError: 'cents'", exit_code=1)
    crib.call("write_xtrace_resolve", id="err-001", root_cause="An old price file", resolution="Convert it to cents")
    crib.call(
        "write_dtrace_add", title="Money type", decision="Use integers", rationale="Floats drift", files=["pay.py"]
    )
    crib.call("write_goal_registry_init", goal="Ship gift cards")
    crib.call("write_goal_registry_add_subgoal", description="Add the balance table")
    crib.call("write_commitment_checker_add", text="Run the linter before each push")


def stored(crib):
    """Every record with its whole history."""
    database = crib.runtime.database
    return [database.rows(f"SELECT * FROM {table} ORDER BY 1, 2") for table in ("records", "versions", "changes")]
