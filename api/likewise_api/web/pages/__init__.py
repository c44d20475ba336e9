from likewise_api.web.pages import (
    datasets,
    deleting,
    people,
    projects,
    rows,
    runs,
    sign_in,
    single_sign_on,
    static,
    submit,
    subsets,
    team,
)

ROUTERS = (
    static.router,
    sign_in.open_router,
    single_sign_on.open_router,
    *(module.router for module in (sign_in, single_sign_on, projects, submit, runs, datasets, deleting, team, people)),
    rows.router,
    subsets.router,
)
