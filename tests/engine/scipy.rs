//! Every family against SciPy, at ordinary and extreme parameters, in each way that it can be drawn.

use serde_json::json;

use crate::support::numpy::python;
use crate::support::{Folder, Process, in_checkout, samples};

/// Ours, and SciPy's.
const CONTINUOUS: &str = "\
normal = { mean = 3, std_dev = 2 } | norm(3, 2)
normal = { mean = -1e9, std_dev = 0.1 } | norm(-1e9, 0.1)
student_t = { df = 5, location = 5, scale = 3 } | t(5, 5, 3)
student_t = { df = 0.3 } | t(0.3)
student_t = { df = 1e7 } | t(1e7)
logistic = { location = 1, scale = 2 } | logistic(1, 2)
logistic = { location = 0, scale = 1e-200 } | logistic(0, 1e-200)
laplace = { location = 1, scale = 2 } | laplace(1, 2)
laplace = { location = 0, scale = 1e200 } | laplace(0, 1e200)
cauchy = { location = 1, scale = 2 } | cauchy(1, 2)
cauchy = { location = -1e6, scale = 1e-2 } | cauchy(-1e6, 1e-2)
johnson_su = { gamma = 1, delta = 2, location = 3, scale = 4 } | johnsonsu(1, 2, 3, 4)
johnson_su = { gamma = -5, delta = 0.1 } | johnsonsu(-5, 0.1)
uniform = { min = -1, max = 3 } | uniform(-1, 4)
uniform = { min = 0, max = 1e-250 } | uniform(0, 1e-250)
loguniform = { min = 1, max = 100 } | loguniform(1, 100)
loguniform = { min = 1e-100, max = 1e100 } | loguniform(1e-100, 1e100)
triangular = { min = 0, mode = 1, max = 4 } | triang(0.25, 0, 4)
triangular = { min = 0, mode = 0, max = 1 } | triang(0)
trapezoidal = { min = 0, left = 1, right = 3, max = 10 } | trapezoid(0.1, 0.3, 0, 10)
trapezoidal = { min = 0, left = 0, right = 1, max = 1 } | trapezoid(0, 1)
pert = { min = 10, mode = 12, max = 20 } | beta(1.8, 4.2, 10, 10)
pert = { min = 0, mode = 1, max = 1, lambda = 1000 } | beta(1001, 1)
beta = { alpha = 2, beta = 3 } | beta(2, 3)
beta = { alpha = 0.05, beta = 0.05 } | beta(0.05, 0.05)
beta = { alpha = 1e6, beta = 3e6 } | beta(1e6, 3e6)
kumaraswamy = { alpha = 2, beta = 5 } | Kumaraswamy(2, 5)
kumaraswamy = { alpha = 0.1, beta = 1e4 } | Kumaraswamy(0.1, 1e4)
lognormal = { mu = 1, sigma = 0.5 } | lognorm(0.5, scale=np.e)
lognormal = { mu = 0, sigma = 30 } | lognorm(30)
exponential = { rate = 4 } | expon(scale=0.25)
exponential = { mean = 1e-100 } | expon(scale=1e-100)
gamma = { shape = 2, rate = 4 } | gamma(2, scale=0.25)
gamma = { shape = 0.01, scale = 1 } | gamma(0.01)
gamma = { shape = 1e5, scale = 1e-3 } | gamma(1e5, scale=1e-3)
chi_squared = { df = 3 } | chi2(3)
chi_squared = { df = 0.1 } | chi2(0.1)
inverse_gamma = { shape = 3, scale = 2 } | invgamma(3, scale=2)
inverse_gamma = { shape = 0.1, scale = 1e5 } | invgamma(0.1, scale=1e5)
inverse_gaussian = { mean = 2, shape = 4 } | invgauss(0.5, scale=4)
inverse_gaussian = { mean = 1000, shape = 1 } | invgauss(1000)
inverse_gaussian = { mean = 1, shape = 1e4 } | invgauss(1e-4, scale=1e4)
f = { df1 = 5, df2 = 10 } | f(5, 10)
f = { df1 = 0.5, df2 = 1e5 } | f(0.5, 1e5)
loglogistic = { shape = 3, scale = 2 } | fisk(3, scale=2)
loglogistic = { shape = 0.1, scale = 1 } | fisk(0.1)
burr = { c = 2, k = 3, scale = 5 } | burr12(2, 3, scale=5)
burr = { c = 50, k = 0.05, scale = 1 } | burr12(50, 0.05)
weibull = { shape = 1.5, scale = 10 } | weibull_min(1.5, scale=10)
weibull = { shape = 0.05, scale = 1 } | weibull_min(0.05)
weibull = { shape = 1e4, scale = 1 } | weibull_min(1e4)
rayleigh = { scale = 2 } | rayleigh(scale=2)
rayleigh = { scale = 1e-120 } | rayleigh(scale=1e-120)
gumbel = { location = 1, scale = 2 } | gumbel_r(1, 2)
gumbel = { location = 1e8, scale = 1 } | gumbel_r(1e8)
frechet = { shape = 3, scale = 2 } | invweibull(3, scale=2)
frechet = { shape = 0.1, scale = 1 } | invweibull(0.1)
gev = { location = 1, scale = 2, shape = 0.2 } | genextreme(-0.2, 1, 2)
gev = { location = 0, scale = 1, shape = -2 } | genextreme(2)
gev = { location = 0, scale = 1, shape = 1e-12 } | gumbel_r()
pareto = { shape = 2.5, scale = 100 } | pareto(2.5, scale=100)
pareto = { shape = 0.1, scale = 1 } | pareto(0.1)
generalized_pareto = { location = 1, scale = 2, shape = 0.3 } | genpareto(0.3, 1, 2)
generalized_pareto = { scale = 1, shape = -1.5 } | genpareto(-1.5)
generalized_pareto = { scale = 1, shape = 0 } | expon()
metalog = { p25 = -1.0986122886681098, p75 = 1.0986122886681098 } | logistic()
metalog = { p10 = 1e-30, p90 = 1e30, min = 0 } | fisk(np.log(9) / np.log(1e30))
normal = { mean = 0, std_dev = 1, min = -1, max = 2 } | truncnorm(-1, 2)
normal = { mean = 0, std_dev = 1, min = 50 } | truncnorm(50, np.inf)
gamma = { shape = 2, scale = 1, min = 200 } | Cut(gamma(2), 200)
pareto = { shape = 1.2, scale = 1, max = 50 } | truncpareto(1.2, 50)
student_t = { df = 4, max = -1000 } | Cut(t(4), high=-1000)";

const DISCRETE: &str = "\
bernoulli = { p = 0.2 } | bernoulli(0.2)
bernoulli = { p = 1 } | bernoulli(1)
integer = { min = -2, max = 6 } | randint(-2, 7)
integer = { min = 1, max = 1e12 } | randint(1, 10**12 + 1)
poisson = { mean = 3.5 } | poisson(3.5)
poisson = { mean = 0.001 } | poisson(0.001)
poisson = { mean = 40 } | poisson(40)
poisson = { mean = 1e9 } | poisson(1e9)
binomial = { n = 20, p = 0.3 } | binom(20, 0.3)
binomial = { n = 200, p = 0.8 } | binom(200, 0.8)
binomial = { n = 1e10, p = 1e-10 } | binom(10**10, 1e-10)
binomial = { n = 1e8, p = 0.5 } | binom(10**8, 0.5)
negative_binomial = { n = 5, p = 0.4 } | nbinom(5, 0.4)
negative_binomial = { n = 0.1, p = 1e-5 } | nbinom(0.1, 1e-5)
geometric = { p = 0.2 } | geom(0.2)
geometric = { p = 1e-9 } | geom(1e-9)
hypergeometric = { population = 60, successes = 24, draws = 7 } | hypergeom(60, 24, 7)
hypergeometric = { population = 1e5, successes = 99000, draws = 5000 } | hypergeom(100000, 99000, 5000)
poisson = { mean = 2, min = 30 } | Cut(poisson(2), 29)
binomial = { n = 100, p = 0.5, min = 45, max = 52 } | Cut(binom(100, 0.5), 44, 52)";

/// Makes the first parameter an expression, which gives the same in each iteration.
fn varying(distribution: &str) -> String {
    let (family, parameters) = distribution.split_once('{').unwrap();
    let (key, rest) = parameters.split_once("= ").unwrap();
    let (value, rest) = rest.split_at(rest.find([',', ' ']).unwrap());
    format!("{family}{{{key}= '{value} + 0 * z'{rest}")
}

/// A continuous input that follows `z` wholly must have its very score.
async fn assert_all_follow(cases: &str, rank_correlation: f64) {
    let correlated = format!("rank_correlations.x.z = {rank_correlation}");
    let mut folder = Folder::empty();
    let mut listed = Vec::new();
    for (ours, scipy) in cases.lines().map(|line| line.split_once(" | ").unwrap()) {
        let is_certain = ["bernoulli(1)", "poisson(0.001)"].contains(&scipy);
        let mut ways = vec![(ours.to_owned(), "", 200_000), (varying(ours), "", 20_000)];
        ways.extend((!is_certain).then(|| (ours.to_owned(), correlated.as_str(), 20_000)));
        for (distribution, more, draws) in ways {
            let columns = samples(&format!(
                "iterations = {draws}\nmetrics = {{ draw = 'x', score = 'z' }}\n\
                 inputs.z.normal = {{ mean = 0, std_dev = 1 }}\ninputs.x.{distribution}\n{more}"
            ));
            let file = listed.len().to_string();
            folder =
                folder.and(&file, Vec::from_iter(columns.concat().into_iter().flat_map(f64::to_ne_bytes)));
            let name = format!("{distribution} {more}");
            let follows_scores = rank_correlation == 1.0 && !more.is_empty();
            listed.push(
                json!({ "name": name, "scipy": scipy, "file": file, "follows_scores": follows_scores }),
            );
        }
    }
    let folder = folder.and("cases.json", json!(listed).to_string());
    let script = in_checkout("tests/engine/against_scipy.py");
    let faults: Vec<String> = Process::run(python().arg(script).arg(folder.path())).await.json();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[tokio::test]
async fn continuous_families_follow_their_distribution_functions() {
    assert_all_follow(CONTINUOUS, 1.0).await;
}

#[tokio::test]
async fn discrete_families_follow_their_distribution_functions() {
    assert_all_follow(DISCRETE, 0.2).await;
}
