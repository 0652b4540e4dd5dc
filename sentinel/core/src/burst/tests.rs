use super::*;

const MINUTE: Duration = Duration::from_secs(60);
const POLICY: Policy = Policy {
    server_slots: 10,
    hourly_cents: 100,
    monthly_cents_max: 1000,
    servers_max: 3,
    boot: Duration::from_secs(600),
    work_min: Duration::from_secs(900),
    idle: Duration::from_secs(120),
    hour: Duration::from_secs(3600),
};

/// Minutes into a month.
fn at(minutes: u32) -> Time {
    "2030-03-01T00:00:00Z".parse::<Time>().unwrap() + minutes * MINUTE
}

fn server(node: Option<RentedNode>) -> Server {
    Server {
        hostname: "s".into(),
        hourly_cents: 100,
        ordered_at: at(0),
        provider_id: Some("id".into()),
        node,
        ..Server::default()
    }
}

fn steps(policy: &Policy, servers: &[Server], cpu_secs: f64, slots: u64, minute: u32) -> Vec<Step> {
    plan(policy, servers, Demand { cpu_secs, slots, unmeasured_since: None }, at(0), at(minute)).steps
}

#[test]
fn it_orders_only_what_would_boot_in_time_and_counts_what_boots() {
    // Ten slots do 6,000 s during the boot, and twenty need 18,000 more to be busy for long enough.
    let orders = |servers: &[Server], cpu_secs| steps(&POLICY, servers, cpu_secs, 10, 1).len();
    assert_eq!([23_000.0, 25_000.0, 34_000.0, 1e9].map(|cpu_secs| orders(&[], cpu_secs)), [0, 1, 2, 2]);
    assert_eq!([25_000.0, 34_000.0].map(|cpu_secs| orders(&[server(None)], cpu_secs)), [0, 1]);
    assert_eq!(orders(&vec![server(None); 3], 1e9), 0);
}

#[test]
fn a_job_that_no_node_has_measured_gets_one_server() {
    let demand = Demand { unmeasured_since: Some(at(0)), ..Demand::default() };
    let orders = |servers: &[Server], minute| plan(&POLICY, servers, demand, at(0), at(minute)).steps.len();
    assert_eq!((orders(&[], 0), orders(&[], 2), orders(&[server(None)], 2)), (0, 1, 0));
    let dud = Server { ended_at: Some(at(30)), ..server(None) };
    assert_eq!((orders(&vec![dud.clone(); 3], 40), orders(&vec![dud; 3], 400)), (0, 1));
}

#[test]
fn a_server_is_given_up_just_before_its_next_hour_and_drains_first() {
    let idle = RentedNode { is_online: true, ..RentedNode::default() };
    let step = |policy: &Policy, node, minute| steps(policy, &[server(Some(node))], 0.0, 0, minute).pop();
    let drain = Some(Step::Drain("s".into()));
    let delete = |reason| Some(Step::Delete("s".into(), reason));
    assert_eq!([30, 55, 115].map(|minute| step(&POLICY, idle, minute)), [None, drain.clone(), drain.clone()]);
    assert_eq!(step(&POLICY, RentedNode { busy_at: Some(at(54)), ..idle }, 55), None);
    assert_eq!(
        step(&POLICY, RentedNode { is_draining: true, is_online: false, ..idle }, 56),
        delete("it drained")
    );

    let busy = RentedNode { is_busy: true, ..idle };
    let broke = Policy { monthly_cents_max: 199, ..POLICY };
    assert_eq!(
        (step(&POLICY, busy, 59), step(&POLICY, RentedNode { is_draining: true, ..busy }, 59)),
        (None, None)
    );
    assert_eq!(
        (step(&broke, busy, 55), step(&broke, busy, 58)),
        (drain, delete("the monthly cap left no next hour"))
    );
}

#[test]
fn each_hour_counts_in_the_month_in_which_it_began() {
    let old = Server { ordered_at: at(0) - 90 * MINUTE, ..server(None) };
    assert_eq!([1, 31, 91].map(|minute| old.cents(&POLICY, at(minute))), [0, 100, 200]);
    assert_eq!(Server { provider_id: None, ended_at: Some(at(5)), ..server(None) }.cents(&POLICY, at(9)), 0);
}

/// Servers boot, work, idle and fail at random, under endless demand, and each delete fails half the time.
#[test]
fn no_history_passes_a_cap() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut servers = Vec::<Server>::new();
        for now in (0..4 * 600).map(|pass| at(0) + pass * MINUTE / 4) {
            for server in servers
                .iter_mut()
                .filter(|server| server.is_rented() && since(server.ordered_at, now) > POLICY.boot)
            {
                if random.u8(..50) == 0 {
                    let is_draining = server.node.is_some_and(|node| node.is_draining);
                    server.node = Some(RentedNode {
                        seen_at: now,
                        is_online: random.u8(..9) > 0,
                        is_busy: random.bool(),
                        is_draining,
                        busy_at: None,
                    });
                }
            }
            for step in
                plan(&POLICY, &servers, Demand { cpu_secs: 1e9, ..Demand::default() }, at(0), now).steps
            {
                let named = |name: &String| name.parse::<usize>().unwrap();
                match step {
                    Step::Order => servers.push(Server {
                        hostname: servers.len().to_string(),
                        ordered_at: now,
                        ..server(None)
                    }),
                    Step::Drain(name) => servers[named(&name)].node.as_mut().unwrap().is_draining = true,
                    Step::Delete(name, _) => servers[named(&name)].ended_at = random.bool().then_some(now),
                }
            }
            assert!(
                servers.iter().filter(|server| server.is_rented()).count() <= 3
                    && spent(&servers, &POLICY, now) <= 1000,
                "seed {seed}"
            );
        }
        assert_eq!(spent(&servers, &POLICY, at(600)), 1000, "seed {seed}");
    }
}

struct Lived {
    servers: usize,
    secs: f64,
    cents: u64,
}

/// Follows the policy turn by turn, until the work is done and every server is gone.
fn live_through(policy: &Policy, mut cpu_secs: f64, own_slots: u64) -> Lived {
    const TURN: Duration = Duration::from_secs(15);
    let mut servers: Vec<Server> = Vec::new();
    let mut now = at(0);
    let mut secs = 0.0;
    while cpu_secs > 0.0 || servers.iter().any(Server::is_rented) {
        let mut slots = own_slots;
        for server in servers.iter_mut().filter(|it| it.is_rented() && now >= it.ordered_at + policy.boot) {
            let node = server.node.get_or_insert_default();
            node.seen_at = now;
            node.is_online = !node.is_draining;
            node.is_busy = node.is_online && cpu_secs > 0.0;
            node.busy_at = if node.is_busy { Some(now) } else { node.busy_at };
            slots += if node.is_online { u64::from(policy.server_slots) } else { 0 };
        }
        for step in
            plan(policy, &servers, Demand { cpu_secs, slots, unmeasured_since: None }, at(0), now).steps
        {
            let position = |name: String| name.parse::<usize>().unwrap();
            match step {
                Step::Order => servers.push(Server {
                    hostname: servers.len().to_string(),
                    ordered_at: now,
                    ..server(None)
                }),
                Step::Drain(name) => servers[position(name)].node.as_mut().unwrap().is_draining = true,
                Step::Delete(name, _) => servers[position(name)].ended_at = Some(now),
            }
        }
        secs += if cpu_secs > 0.0 { TURN.as_secs_f64() } else { 0.0 };
        cpu_secs = (cpu_secs - slots as f64 * TURN.as_secs_f64()).max(0.0);
        now += TURN;
    }
    Lived { servers: servers.len(), secs, cents: spent(&servers, policy, now) }
}

#[test]
fn a_quote_is_what_the_policy_then_does() {
    for (cpu_secs, slots) in
        [(1e3, 4), (1e3, 0), (25e3, 10), (34e3, 10), (1e5, 0), (1.2e5, 10), (2.5e5, 4), (1e6, 10)]
    {
        let quoted = quote(&POLICY, cpu_secs, slots, POLICY.monthly_cents_max);
        let lived = live_through(&POLICY, cpu_secs, slots);
        assert_eq!(
            (quoted.servers as usize, quoted.cost),
            (lived.servers, lived.cents as f64 / 100.0),
            "{cpu_secs}"
        );
        assert!((quoted.secs.unwrap() / lived.secs - 1.0).abs() < 0.03, "{quoted:?} took {}", lived.secs);
        assert_eq!(quoted.reaches_cap, cpu_secs == 1e6);
    }
    assert_eq!(quote(&POLICY, 1e6, 0, 1000).secs, None);
    assert!(quote(&POLICY, 1e6, 10, 99).reaches_cap);
}
