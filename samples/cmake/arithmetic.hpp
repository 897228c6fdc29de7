// An ordinary library, which knows nothing of vcc.
#pragma once

int square(int value);
