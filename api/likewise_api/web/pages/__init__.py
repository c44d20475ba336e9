from likewise_api.web.pages import datasets, projects, runs, sign_in, static, submit, team

ROUTERS = (
    static.router,
    sign_in.open_router,
    *(module.router for module in (sign_in, projects, submit, runs, datasets, team)),
)
