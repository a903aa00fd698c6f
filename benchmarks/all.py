"""Every benchmark that this machine can run, beside the peers that are installed."""

import backproject
import cluster
import compressed
import cone
import detectors
import follow
import fourier
import growth
import integrate
import maps
import package
import placement
import regrid
import sart
from harness import run_suites

SUITES = {
    f"{module.__name__}-{name}": suite
    for module in (
        fourier,
        maps,
        backproject,
        sart,
        cone,
        integrate,
        detectors,
        follow,
        regrid,
        placement,
        compressed,
        cluster,
        growth,
        package,
    )
    for name, suite in module.SUITES.items()
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
