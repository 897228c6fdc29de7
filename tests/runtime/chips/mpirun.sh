#!/bin/sh
# Open MPI's mpirun, for any user and any number of cores. Messages stay in shared memory.
exec mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader "$@"
