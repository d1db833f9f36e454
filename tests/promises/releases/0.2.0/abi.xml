<abi-corpus version='2.1'>
  <elf-function-symbols>
    <elf-symbol name='layout_of_sleet_atomic_request' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_chain' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_completion' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_counter_description' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_error' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_handle' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_memory_collective' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_memory_status' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_name' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_option_description' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_peer_status' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_plugin_call' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_plugin_instruction' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_pool_entry' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_read_request' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_receive_request' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_region' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_send_request' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_share' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_step' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_write_request' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_cancel' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_chain_post' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_chain_run' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_chain_wait' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_close' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_counter_describe' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_counter_read' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_descriptor' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_endpoint_name' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_explain' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_flush' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_allgather' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_allreduce' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_barrier' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_broadcast' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_close' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_join' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_lost_rank' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_name' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_open' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_part' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_group_reduce_scatter' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_key_generate' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_key_identify' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_allocate' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_close' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_collect' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_copy' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_flush' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_free' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_list' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_look_up' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_open' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_query' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_read' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_rename' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_memory_write' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_name_format' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_name_parse' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_name_preview' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_open' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_option_describe' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_options_free' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_options_new' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_options_set' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peek' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_add' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_add_name' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_query' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_remove' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_set_routes' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_poll' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_pool_close' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_pool_free' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_pool_list' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_pool_open' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_post_atomic' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_post_read' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_post_receive' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_post_send' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_post_write' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_read' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_receive' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_region_deregister' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_region_register' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_send' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_status_text' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_tenant_add' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_tenant_add_peer' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_tenant_revoke' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_tenant_set_share' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_value_close' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_value_commit' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_value_create' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_value_length' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_value_open' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_value_read' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_value_write' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_version' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_wait' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_write' version='SLEET_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='interface.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='sleet_atomic_request' size-in-bits='704' is-struct='yes' visibility='default' id='81d3051e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='operands' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='comparands' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='result' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='function' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='688'>
        <var-decl name='type' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_chain' size-in-bits='640' is-struct='yes' visibility='default' id='78cb776a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='steps' type-id='32355ae3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='step_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='input' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='input_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='output' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='output_room' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='output_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='status' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='failed_step' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='624'>
        <var-decl name='steps_done' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_completion' size-in-bits='512' is-struct='yes' visibility='default' id='812d7c43'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='message_length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='' type-id='ac5ab595' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='status' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='flags' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='496'>
        <var-decl name='operation' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='504'>
        <var-decl name='' type-id='ac5ab596' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_counter_description' size-in-bits='128' is-struct='yes' visibility='default' id='5bdc0ff2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_error' size-in-bits='2048' is-struct='yes' visibility='default' id='a83389bd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='reason' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_handle' size-in-bits='576' is-struct='yes' visibility='default' id='7949f877'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='node' type-id='3c96b652' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_memory_collective' size-in-bits='384' is-struct='yes' visibility='default' id='37017b07'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='members' type-id='4d86ad60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='member_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='kind' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='336'>
        <var-decl name='function' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='type' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='368'>
        <var-decl name='root' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_memory_status' size-in-bits='448' is-struct='yes' visibility='default' id='034a12e1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='store_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='quota_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='used_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='regions' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='has_file' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='start_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_name' size-in-bits='448' is-struct='yes' visibility='default' id='3c96b652'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bytes' type-id='de076c27' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_option_description' size-in-bits='320' is-struct='yes' visibility='default' id='c78519d9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='variable' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='argument' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fallback' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_peer_status' size-in-bits='832' is-struct='yes' visibility='default' id='66d62428'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='3c96b652' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='round_trip_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='window_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='packet_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='paths_working' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='paths_in_use' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='connected' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='tenant' type-id='a3464684' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='encrypted' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='816'>
        <var-decl name='shares_memory' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_plugin_call' size-in-bits='576' is-struct='yes' visibility='default' id='1534a933'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='memory' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memory_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='payload' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='payload_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='operand' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='comparand' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='function' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='528'>
        <var-decl name='type' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_plugin_instruction' size-in-bits='128' is-struct='yes' visibility='default' id='67620049'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='run' type-id='e2f384b7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_pool_entry' size-in-bits='256' is-struct='yes' visibility='default' id='9c675ee4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='status' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='reason' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_read_request' size-in-bits='512' is-struct='yes' visibility='default' id='57bdeb9f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_receive_request' size-in-bits='640' is-struct='yes' visibility='default' id='1f38080c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ignore' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='claim' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='least_room' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_region' size-in-bits='448' is-struct='yes' visibility='default' id='014369a1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='origin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='tenant' type-id='a3464684' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_send_request' size-in-bits='512' is-struct='yes' visibility='default' id='befdf7d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_share' size-in-bits='192' is-struct='yes' visibility='default' id='2dedc8dc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bits_per_second' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='weight' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_step' size-in-bits='512' is-struct='yes' visibility='default' id='bd895023'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='region' type-id='4d86ad60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='operand' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='comparand' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='plugin' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='instruction' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='464'>
        <var-decl name='function' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='type' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='496'>
        <var-decl name='reserved' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_write_request' size-in-bits='576' is-struct='yes' visibility='default' id='3938714a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='sleet_endpoint' type-id='f7783390' id='aa8ad165'/>
    <typedef-decl name='sleet_group' type-id='10b14ab0' id='e9ee58a7'/>
    <typedef-decl name='sleet_memory' type-id='aa9dc9b2' id='3c9a24d7'/>
    <typedef-decl name='sleet_options' type-id='e6a76081' id='f0da6e0a'/>
    <typedef-decl name='sleet_peer' type-id='9c313c2d' id='e6afa1e8'/>
    <typedef-decl name='sleet_pool' type-id='a6675d2f' id='473827ca'/>
    <typedef-decl name='sleet_tenant' type-id='8f92235e' id='a3464684'/>
    <typedef-decl name='sleet_value' type-id='3fc83546' id='e05f398d'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <union-decl name='__anonymous_union__' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='claim' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__1' size-in-bits='8' is-anonymous='yes' visibility='default' id='ac5ab596'>
      <data-member access='public'>
        <var-decl name='channel' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='rights' type-id='b96825af' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <array-type-def dimensions='1' type-id='002ac4a6' size-in-bits='448' id='de076c27'>
      <subrange length='56' type-id='f0981eeb' id='f8137894'/>
    </array-type-def>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='81d3051e' const='yes' id='4f4c5653'/>
    <pointer-type-def type-id='4f4c5653' size-in-bits='64' id='4e2c207b'/>
    <qualified-type-def type-id='812d7c43' const='yes' id='0bdf7bda'/>
    <pointer-type-def type-id='0bdf7bda' size-in-bits='64' id='a0d01ad0'/>
    <qualified-type-def type-id='5bdc0ff2' const='yes' id='f454e849'/>
    <pointer-type-def type-id='f454e849' size-in-bits='64' id='04a9d3d9'/>
    <qualified-type-def type-id='aa8ad165' const='yes' id='2326b095'/>
    <pointer-type-def type-id='2326b095' size-in-bits='64' id='14e83cad'/>
    <qualified-type-def type-id='e9ee58a7' const='yes' id='59ed3ad7'/>
    <pointer-type-def type-id='59ed3ad7' size-in-bits='64' id='8d73dc47'/>
    <qualified-type-def type-id='7949f877' const='yes' id='3d18790a'/>
    <pointer-type-def type-id='3d18790a' size-in-bits='64' id='4d86ad60'/>
    <qualified-type-def type-id='37017b07' const='yes' id='09557c08'/>
    <pointer-type-def type-id='09557c08' size-in-bits='64' id='d3926986'/>
    <qualified-type-def type-id='3c96b652' const='yes' id='28c2067f'/>
    <pointer-type-def type-id='28c2067f' size-in-bits='64' id='7e6ff7cf'/>
    <qualified-type-def type-id='c78519d9' const='yes' id='61169b68'/>
    <pointer-type-def type-id='61169b68' size-in-bits='64' id='189668e6'/>
    <qualified-type-def type-id='f0da6e0a' const='yes' id='a6e061fa'/>
    <pointer-type-def type-id='a6e061fa' size-in-bits='64' id='8339fa70'/>
    <qualified-type-def type-id='9c675ee4' const='yes' id='552614c9'/>
    <pointer-type-def type-id='552614c9' size-in-bits='64' id='edf2e159'/>
    <qualified-type-def type-id='57bdeb9f' const='yes' id='bffc3a12'/>
    <pointer-type-def type-id='bffc3a12' size-in-bits='64' id='720fa628'/>
    <qualified-type-def type-id='1f38080c' const='yes' id='2aef5d9f'/>
    <pointer-type-def type-id='2aef5d9f' size-in-bits='64' id='4bd083ef'/>
    <qualified-type-def type-id='014369a1' const='yes' id='4b9053c8'/>
    <pointer-type-def type-id='4b9053c8' size-in-bits='64' id='d6340cc6'/>
    <qualified-type-def type-id='befdf7d5' const='yes' id='3dffea60'/>
    <pointer-type-def type-id='3dffea60' size-in-bits='64' id='e3ddd27e'/>
    <qualified-type-def type-id='2dedc8dc' const='yes' id='562b0f5f'/>
    <pointer-type-def type-id='562b0f5f' size-in-bits='64' id='1ac9552f'/>
    <qualified-type-def type-id='e05f398d' const='yes' id='f7823c9d'/>
    <pointer-type-def type-id='f7823c9d' size-in-bits='64' id='59059415'/>
    <qualified-type-def type-id='3938714a' const='yes' id='1e08855d'/>
    <pointer-type-def type-id='1e08855d' size-in-bits='64' id='be6a1a55'/>
    <pointer-type-def type-id='30eb530b' size-in-bits='64' id='e2f384b7'/>
    <pointer-type-def type-id='5342dfb9' size-in-bits='64' id='a659d3f5'/>
    <pointer-type-def type-id='0f25475b' size-in-bits='64' id='003f7b9f'/>
    <pointer-type-def type-id='81d3051e' size-in-bits='64' id='41cd3014'/>
    <pointer-type-def type-id='78cb776a' size-in-bits='64' id='3b9d5458'/>
    <pointer-type-def type-id='3b9d5458' size-in-bits='64' id='4aabef76'/>
    <pointer-type-def type-id='812d7c43' size-in-bits='64' id='9ce08b23'/>
    <pointer-type-def type-id='5bdc0ff2' size-in-bits='64' id='b39920c0'/>
    <pointer-type-def type-id='aa8ad165' size-in-bits='64' id='c52c4526'/>
    <pointer-type-def type-id='c52c4526' size-in-bits='64' id='70b0b1e4'/>
    <pointer-type-def type-id='a83389bd' size-in-bits='64' id='1abb7ecd'/>
    <pointer-type-def type-id='e9ee58a7' size-in-bits='64' id='4ee727e6'/>
    <pointer-type-def type-id='4ee727e6' size-in-bits='64' id='01e3a624'/>
    <pointer-type-def type-id='7949f877' size-in-bits='64' id='2428438f'/>
    <pointer-type-def type-id='3c9a24d7' size-in-bits='64' id='b62ecb40'/>
    <pointer-type-def type-id='b62ecb40' size-in-bits='64' id='35aa37de'/>
    <pointer-type-def type-id='37017b07' size-in-bits='64' id='8a016eef'/>
    <pointer-type-def type-id='034a12e1' size-in-bits='64' id='f9606529'/>
    <pointer-type-def type-id='3c96b652' size-in-bits='64' id='92488c60'/>
    <pointer-type-def type-id='c78519d9' size-in-bits='64' id='88f9cad1'/>
    <pointer-type-def type-id='f0da6e0a' size-in-bits='64' id='e0fc24f9'/>
    <pointer-type-def type-id='e6afa1e8' size-in-bits='64' id='44037d2d'/>
    <pointer-type-def type-id='66d62428' size-in-bits='64' id='a26c6f7e'/>
    <pointer-type-def type-id='1534a933' size-in-bits='64' id='6ba99c83'/>
    <pointer-type-def type-id='67620049' size-in-bits='64' id='29723e21'/>
    <pointer-type-def type-id='473827ca' size-in-bits='64' id='b51681a7'/>
    <pointer-type-def type-id='b51681a7' size-in-bits='64' id='9f6df0f7'/>
    <pointer-type-def type-id='9c675ee4' size-in-bits='64' id='154dd3e2'/>
    <pointer-type-def type-id='57bdeb9f' size-in-bits='64' id='927e8bd7'/>
    <pointer-type-def type-id='1f38080c' size-in-bits='64' id='a799d43a'/>
    <pointer-type-def type-id='014369a1' size-in-bits='64' id='6cdbaf79'/>
    <pointer-type-def type-id='befdf7d5' size-in-bits='64' id='6bf85a25'/>
    <pointer-type-def type-id='2dedc8dc' size-in-bits='64' id='4eb068fa'/>
    <pointer-type-def type-id='bd895023' size-in-bits='64' id='32355ae3'/>
    <pointer-type-def type-id='a3464684' size-in-bits='64' id='aeca1f39'/>
    <pointer-type-def type-id='e05f398d' size-in-bits='64' id='0f65a21c'/>
    <pointer-type-def type-id='0f65a21c' size-in-bits='64' id='72fe5b02'/>
    <pointer-type-def type-id='3938714a' size-in-bits='64' id='b848e228'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='sleet_endpoint' is-struct='yes' visibility='default' is-declaration-only='yes' id='f7783390'/>
    <class-decl name='sleet_group' is-struct='yes' visibility='default' is-declaration-only='yes' id='10b14ab0'/>
    <class-decl name='sleet_memory' is-struct='yes' visibility='default' is-declaration-only='yes' id='aa9dc9b2'/>
    <class-decl name='sleet_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='e6a76081'/>
    <class-decl name='sleet_pool' is-struct='yes' visibility='default' is-declaration-only='yes' id='a6675d2f'/>
    <class-decl name='sleet_value' is-struct='yes' visibility='default' is-declaration-only='yes' id='3fc83546'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='sleet_version' mangled-name='sleet_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_version@@SLEET_0.1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='sleet_status_text' mangled-name='sleet_status_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_status_text@@SLEET_0.1'>
      <parameter type-id='95e97e5e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='sleet_option_describe' mangled-name='sleet_option_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_option_describe@@SLEET_0.1'>
      <parameter type-id='b59d7dce'/>
      <return type-id='189668e6'/>
    </function-decl>
    <function-decl name='sleet_options_new' mangled-name='sleet_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_options_new@@SLEET_0.1'>
      <return type-id='e0fc24f9'/>
    </function-decl>
    <function-decl name='sleet_options_set' mangled-name='sleet_options_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_options_set@@SLEET_0.1'>
      <parameter type-id='e0fc24f9'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_options_free' mangled-name='sleet_options_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_options_free@@SLEET_0.1'>
      <parameter type-id='e0fc24f9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_open' mangled-name='sleet_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_open@@SLEET_0.1'>
      <parameter type-id='8339fa70'/>
      <parameter type-id='70b0b1e4'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_close' mangled-name='sleet_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_close@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_endpoint_name' mangled-name='sleet_endpoint_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_endpoint_name@@SLEET_0.1'>
      <parameter type-id='14e83cad'/>
      <parameter type-id='92488c60'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_name_parse' mangled-name='sleet_name_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_name_parse@@SLEET_0.1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='92488c60'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_name_format' mangled-name='sleet_name_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_name_format@@SLEET_0.1'>
      <parameter type-id='7e6ff7cf'/>
      <parameter type-id='26a90f95'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_name_preview' mangled-name='sleet_name_preview' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_name_preview@@SLEET_0.1'>
      <parameter type-id='8339fa70'/>
      <parameter type-id='92488c60'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_add' mangled-name='sleet_peer_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_add@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='44037d2d'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_add_name' mangled-name='sleet_peer_add_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_add_name@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='7e6ff7cf'/>
      <parameter type-id='44037d2d'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_remove' mangled-name='sleet_peer_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_remove@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_query' mangled-name='sleet_peer_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_query@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='a26c6f7e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_send' mangled-name='sleet_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_send@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_receive' mangled-name='sleet_receive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_receive@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_post_send' mangled-name='sleet_post_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_post_send@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e3ddd27e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_post_receive' mangled-name='sleet_post_receive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_post_receive@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='4bd083ef'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_cancel' mangled-name='sleet_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_cancel@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peek' mangled-name='sleet_peek' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peek@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='4bd083ef'/>
      <parameter type-id='9ce08b23'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_poll' mangled-name='sleet_poll' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_poll@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='9ce08b23'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_wait' mangled-name='sleet_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_wait@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='9ce08b23'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_descriptor' mangled-name='sleet_descriptor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_descriptor@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_explain' mangled-name='sleet_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_explain@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='a0d01ad0'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_counter_describe' mangled-name='sleet_counter_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_counter_describe@@SLEET_0.1'>
      <parameter type-id='b59d7dce'/>
      <return type-id='04a9d3d9'/>
    </function-decl>
    <function-decl name='sleet_counter_read' mangled-name='sleet_counter_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_counter_read@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_region_register' mangled-name='sleet_region_register' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_region_register@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='d6340cc6'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_region_deregister' mangled-name='sleet_region_deregister' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_region_deregister@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_write' mangled-name='sleet_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_write@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_read' mangled-name='sleet_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_read@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_post_write' mangled-name='sleet_post_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_post_write@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='be6a1a55'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_post_read' mangled-name='sleet_post_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_post_read@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='720fa628'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_flush' mangled-name='sleet_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_flush@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_post_atomic' mangled-name='sleet_post_atomic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_post_atomic@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='4e2c207b'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_open' mangled-name='sleet_group_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_open@@SLEET_0.2'>
      <parameter type-id='8339fa70'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='01e3a624'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_name' mangled-name='sleet_group_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_name@@SLEET_0.2'>
      <parameter type-id='8d73dc47'/>
      <parameter type-id='92488c60'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_group_join' mangled-name='sleet_group_join' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_join@@SLEET_0.2'>
      <parameter type-id='4ee727e6'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_lost_rank' mangled-name='sleet_group_lost_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_lost_rank@@SLEET_0.2'>
      <parameter type-id='8d73dc47'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_close' mangled-name='sleet_group_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_close@@SLEET_0.2'>
      <parameter type-id='4ee727e6'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_group_part' mangled-name='sleet_group_part' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_part@@SLEET_0.2'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='sleet_group_allreduce' mangled-name='sleet_group_allreduce' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_allreduce@@SLEET_0.2'>
      <parameter type-id='4ee727e6'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_reduce_scatter' mangled-name='sleet_group_reduce_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_reduce_scatter@@SLEET_0.2'>
      <parameter type-id='4ee727e6'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_allgather' mangled-name='sleet_group_allgather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_allgather@@SLEET_0.2'>
      <parameter type-id='4ee727e6'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_broadcast' mangled-name='sleet_group_broadcast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_broadcast@@SLEET_0.2'>
      <parameter type-id='4ee727e6'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f0981eed'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_group_barrier' mangled-name='sleet_group_barrier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_group_barrier@@SLEET_0.2'>
      <parameter type-id='4ee727e6'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_open' mangled-name='sleet_memory_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_open@@SLEET_0.2'>
      <parameter type-id='8339fa70'/>
      <parameter type-id='35aa37de'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_close' mangled-name='sleet_memory_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_close@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_memory_allocate' mangled-name='sleet_memory_allocate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_allocate@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='2428438f'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_look_up' mangled-name='sleet_memory_look_up' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_look_up@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='2428438f'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_list' mangled-name='sleet_memory_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_list@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a659d3f5'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_rename' mangled-name='sleet_memory_rename' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_rename@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_free' mangled-name='sleet_memory_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_free@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_flush' mangled-name='sleet_memory_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_flush@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_query' mangled-name='sleet_memory_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_query@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f9606529'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_chain_post' mangled-name='sleet_chain_post' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_chain_post@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='3b9d5458'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_chain_wait' mangled-name='sleet_chain_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_chain_wait@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='4aabef76'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_chain_run' mangled-name='sleet_chain_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_chain_run@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='3b9d5458'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_read' mangled-name='sleet_memory_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_read@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_write' mangled-name='sleet_memory_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_write@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_copy' mangled-name='sleet_memory_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_copy@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='4d86ad60'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_memory_collect' mangled-name='sleet_memory_collect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_memory_collect@@SLEET_0.2'>
      <parameter type-id='b62ecb40'/>
      <parameter type-id='d3926986'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_pool_open' mangled-name='sleet_pool_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_pool_open@@SLEET_0.2'>
      <parameter type-id='8339fa70'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9f6df0f7'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_pool_close' mangled-name='sleet_pool_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_pool_close@@SLEET_0.2'>
      <parameter type-id='b51681a7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_pool_list' mangled-name='sleet_pool_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_pool_list@@SLEET_0.2'>
      <parameter type-id='b51681a7'/>
      <parameter type-id='003f7b9f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_pool_free' mangled-name='sleet_pool_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_pool_free@@SLEET_0.2'>
      <parameter type-id='b51681a7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_value_create' mangled-name='sleet_value_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_value_create@@SLEET_0.2'>
      <parameter type-id='b51681a7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='72fe5b02'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_value_open' mangled-name='sleet_value_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_value_open@@SLEET_0.2'>
      <parameter type-id='b51681a7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='72fe5b02'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_value_length' mangled-name='sleet_value_length' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_value_length@@SLEET_0.2'>
      <parameter type-id='59059415'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='sleet_value_read' mangled-name='sleet_value_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_value_read@@SLEET_0.2'>
      <parameter type-id='0f65a21c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_value_write' mangled-name='sleet_value_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_value_write@@SLEET_0.2'>
      <parameter type-id='0f65a21c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_value_commit' mangled-name='sleet_value_commit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_value_commit@@SLEET_0.2'>
      <parameter type-id='0f65a21c'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_value_close' mangled-name='sleet_value_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_value_close@@SLEET_0.2'>
      <parameter type-id='0f65a21c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_peer_set_routes' mangled-name='sleet_peer_set_routes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_set_routes@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_key_generate' mangled-name='sleet_key_generate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_key_generate@@SLEET_0.2'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_key_identify' mangled-name='sleet_key_identify' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_key_identify@@SLEET_0.2'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_tenant_add' mangled-name='sleet_tenant_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_tenant_add@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1ac9552f'/>
      <parameter type-id='aeca1f39'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_tenant_set_share' mangled-name='sleet_tenant_set_share' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_tenant_set_share@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='a3464684'/>
      <parameter type-id='1ac9552f'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_tenant_revoke' mangled-name='sleet_tenant_revoke' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_tenant_revoke@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='a3464684'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_tenant_add_peer' mangled-name='sleet_tenant_add_peer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_tenant_add_peer@@SLEET_0.2'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='a3464684'/>
      <parameter type-id='7e6ff7cf'/>
      <parameter type-id='44037d2d'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='layout_of_sleet_error' mangled-name='layout_of_sleet_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_error@@LAYOUTS'>
      <parameter type-id='1abb7ecd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_option_description' mangled-name='layout_of_sleet_option_description' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_option_description@@LAYOUTS'>
      <parameter type-id='88f9cad1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_name' mangled-name='layout_of_sleet_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_name@@LAYOUTS'>
      <parameter type-id='92488c60'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_peer_status' mangled-name='layout_of_sleet_peer_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_peer_status@@LAYOUTS'>
      <parameter type-id='a26c6f7e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_send_request' mangled-name='layout_of_sleet_send_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_send_request@@LAYOUTS'>
      <parameter type-id='6bf85a25'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_receive_request' mangled-name='layout_of_sleet_receive_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_receive_request@@LAYOUTS'>
      <parameter type-id='a799d43a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_completion' mangled-name='layout_of_sleet_completion' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_completion@@LAYOUTS'>
      <parameter type-id='9ce08b23'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_counter_description' mangled-name='layout_of_sleet_counter_description' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_counter_description@@LAYOUTS'>
      <parameter type-id='b39920c0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_region' mangled-name='layout_of_sleet_region' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_region@@LAYOUTS'>
      <parameter type-id='6cdbaf79'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_write_request' mangled-name='layout_of_sleet_write_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_write_request@@LAYOUTS'>
      <parameter type-id='b848e228'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_read_request' mangled-name='layout_of_sleet_read_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_read_request@@LAYOUTS'>
      <parameter type-id='927e8bd7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_atomic_request' mangled-name='layout_of_sleet_atomic_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_atomic_request@@LAYOUTS'>
      <parameter type-id='41cd3014'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_handle' mangled-name='layout_of_sleet_handle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_handle@@LAYOUTS'>
      <parameter type-id='2428438f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_memory_status' mangled-name='layout_of_sleet_memory_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_memory_status@@LAYOUTS'>
      <parameter type-id='f9606529'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_step' mangled-name='layout_of_sleet_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_step@@LAYOUTS'>
      <parameter type-id='32355ae3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_chain' mangled-name='layout_of_sleet_chain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_chain@@LAYOUTS'>
      <parameter type-id='3b9d5458'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_memory_collective' mangled-name='layout_of_sleet_memory_collective' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_memory_collective@@LAYOUTS'>
      <parameter type-id='8a016eef'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_plugin_call' mangled-name='layout_of_sleet_plugin_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_plugin_call@@LAYOUTS'>
      <parameter type-id='6ba99c83'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_plugin_instruction' mangled-name='layout_of_sleet_plugin_instruction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_plugin_instruction@@LAYOUTS'>
      <parameter type-id='29723e21'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_pool_entry' mangled-name='layout_of_sleet_pool_entry' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_pool_entry@@LAYOUTS'>
      <parameter type-id='154dd3e2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_share' mangled-name='layout_of_sleet_share' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_share@@LAYOUTS'>
      <parameter type-id='4eb068fa'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='30eb530b'>
      <parameter type-id='6ba99c83'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5342dfb9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4d86ad60'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='0f25475b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='edf2e159'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
</abi-corpus>
