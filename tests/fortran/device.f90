! A caller in OpenACC, on two ranks.
program device
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_intptr_t
    use mpi_f08
    use halogen
    use strip_halogen
    use strip_halogen_device
    implicit none

    interface
        integer(c_intptr_t) function acc_get_cuda_stream(queue) bind(c)
            import
            integer(c_int), value :: queue
        end function
    end interface

    type(halogen_context) :: context
    type(halogen_exchange) :: total
    integer(c_int64_t), asynchronous :: counts(8)

    call MPI_Init()
    call halogen_context_create(strip_mesh(), MPI_COMM_WORLD, context)
    call strip_sum_create(context, total)
    call strip_sum_prepare_device(total)
    counts = 1 + halogen_local_domain(context, 1)
    !$acc data copy(counts)
    !$acc host_data use_device(counts)
    call strip_sum_start_device(total, acc_get_cuda_stream(1), counts)
    !$acc end host_data
    call halogen_wait(total)
    !$acc wait(1)
    !$acc end data
    if (counts(6) /= 3) error stop 3
    call halogen_exchange_destroy(total)
    call halogen_context_destroy(context)
    call MPI_Finalize()
end program
