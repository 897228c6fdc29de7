from pathlib import Path

import numpy as np

import vcc

kernels = vcc.build(Path(__file__).parent)
steps = np.zeros(4, np.int32)
kernels.main.count_steps(np.array([1, 27, 97, 871]), steps)
print(steps)
