"""The learner's defaults."""


class S:
    terms = 6000
    context = 100
    scopes = ("prev", "prev-turn", "earlier", "next")
    epochs = 10
    max_steps = 400_000
    tmix = 0.1
    tgaps = 0.15
    trare = 0.0
    lr = 4.0
    ng = 0.5
    ctx = 0.3
    N = 200_000
    per = 60
    own = 0.0
    same = 0.85
    near = 0.7
    gaps = 0.05
    rare = 1.0
    temp = 1.5
    true = 0.5
    lam = 0.03
    rho = 0.02
    pw = 4.0
    unit = 15
    schedule = (4.0, 2.5, 1.5)
    seeds = 1.5
    budget = 1.0
    cap = 100
    room = 12
    keep = 0.6
    pull = 1.0
    seed = 0
    real = 1
