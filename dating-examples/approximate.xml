<?xml version="1.0" encoding="UTF-8"?>
<!-- The analysis of approximate.ctl, as XML. It reads the in.BV that a run of that file makes. -->
<beast version="1.10.4">
  <taxa id="taxa">
    <taxon id="Lemur_catta"/><taxon id="Tarsius_syrichta"/><taxon id="Saimiri_sciureus"/>
    <taxon id="Macaca_fuscata"/><taxon id="M_mulatta"/><taxon id="M_fascicularis"/>
    <taxon id="M_sylvanus"/><taxon id="Hylobates"/><taxon id="Pongo"/>
    <taxon id="Gorilla"/><taxon id="Homo_sapiens"/><taxon id="Pan"/>
  </taxa>

  <newick id="start">
    ((Lemur_catta:0.6,Tarsius_syrichta:0.6):0.1,(Saimiri_sciureus:0.4,
    ((((Macaca_fuscata:0.02,M_mulatta:0.02):0.03,M_fascicularis:0.05):0.03,M_sylvanus:0.08):0.22,
    (Hylobates:0.2,(Pongo:0.16,(Gorilla:0.1,(Homo_sapiens:0.08,Pan:0.08):0.02):0.06):0.04):0.1):0.1):0.3);
  </newick>
  <treeModel id="tree">
    <newick idref="start"/>
    <rootHeight><parameter id="t_n13"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="ages"/></nodeHeights>
  </treeModel>
  <tmrcaStatistic id="t_n15">
    <mrca><taxon idref="Saimiri_sciureus"/><taxon idref="Pan"/></mrca><treeModel idref="tree"/>
  </tmrcaStatistic>
  <tmrcaStatistic id="t_n16">
    <mrca><taxon idref="M_sylvanus"/><taxon idref="Pan"/></mrca><treeModel idref="tree"/>
  </tmrcaStatistic>
  <tmrcaStatistic id="t_n17">
    <mrca><taxon idref="M_sylvanus"/><taxon idref="M_mulatta"/></mrca><treeModel idref="tree"/>
  </tmrcaStatistic>
  <tmrcaStatistic id="t_n21">
    <mrca><taxon idref="Pongo"/><taxon idref="Pan"/></mrca><treeModel idref="tree"/>
  </tmrcaStatistic>
  <tmrcaStatistic id="t_n23">
    <mrca><taxon idref="Homo_sapiens"/><taxon idref="Pan"/></mrca><treeModel idref="tree"/>
  </tmrcaStatistic>

  <logNormalBranchRates id="clock1" autocorrelated="false">
    <treeModel idref="tree"/>
    <mean><parameter id="mu1" value="1.0"/></mean>
    <variance><parameter id="sigma2_1" value="0.1"/></variance>
    <rates><parameter id="rates1"/></rates>
  </logNormalBranchRates>
  <logNormalBranchRates id="clock2" autocorrelated="false">
    <treeModel idref="tree"/>
    <mean><parameter id="mu2" value="1.0"/></mean>
    <variance><parameter id="sigma2_2" value="0.1"/></variance>
    <rates><parameter id="rates2"/></rates>
  </logNormalBranchRates>

  <!-- No operator changes the topology. -->
  <operators id="operators">
    <uniformOperator weight="10"><parameter idref="ages"/></uniformOperator>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="t_n13"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="mu1"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="mu2"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="sigma2_1"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="sigma2_2"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="22"><parameter idref="rates1"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="22"><parameter idref="rates2"/></scaleOperator>
  </operators>

  <mcmc id="mcmc" chainLength="400000" statesPerCycle="100">
    <joint id="joint">
      <prior id="prior">
        <softBoundsPrior lower="0.56" upper="0.9"><parameter idref="t_n13"/></softBoundsPrior>
        <softBoundsPrior upper="0.6"><tmrcaStatistic idref="t_n15"/></softBoundsPrior>
        <softBoundsPrior lower="0.25" upper="0.34" lowerTail="0.01" upperTail="0.1"><tmrcaStatistic idref="t_n16"/></softBoundsPrior>
        <softBoundsPrior lower="0.05" offset="0.1" scale="0.5"><tmrcaStatistic idref="t_n17"/></softBoundsPrior>
        <gammaPrior shape="64" scale="0.0025"><tmrcaStatistic idref="t_n21"/></gammaPrior>
        <softBoundsPrior lower="0.065" upper="0.1"><tmrcaStatistic idref="t_n23"/></softBoundsPrior>
        <birthDeathKernelPrior birthRate="1" deathRate="1" sampleProbability="0.1" construction="conditional">
          <treeModel idref="tree"/>
          <tmrcaStatistic idref="t_n15"/>
          <tmrcaStatistic idref="t_n16"/>
          <tmrcaStatistic idref="t_n17"/>
          <tmrcaStatistic idref="t_n21"/>
          <tmrcaStatistic idref="t_n23"/>
        </birthDeathKernelPrior>
        <gammaDirichletPrior shape="2" rate="2"><parameter idref="mu1"/><parameter idref="mu2"/></gammaDirichletPrior>
        <gammaDirichletPrior shape="1" rate="10"><parameter idref="sigma2_1"/><parameter idref="sigma2_2"/></gammaDirichletPrior>
        <logNormalBranchRates idref="clock1"/>
        <logNormalBranchRates idref="clock2"/>
      </prior>
      <likelihood id="lnL">
        <approximateLikelihood fileName="in.BV" locus="1">
          <treeModel idref="tree"/><logNormalBranchRates idref="clock1"/>
        </approximateLikelihood>
        <approximateLikelihood fileName="in.BV" locus="2">
          <treeModel idref="tree"/><logNormalBranchRates idref="clock2"/>
        </approximateLikelihood>
      </likelihood>
    </joint>
    <operators idref="operators"/>

    <log logEvery="100" fileName="approximate.log">
      <parameter idref="t_n13"/>
      <tmrcaStatistic idref="t_n15"/>
      <tmrcaStatistic idref="t_n16"/>
      <tmrcaStatistic idref="t_n17"/>
      <tmrcaStatistic idref="t_n21"/>
      <tmrcaStatistic idref="t_n23"/>
      <parameter idref="mu1"/><parameter idref="mu2"/>
      <parameter idref="sigma2_1"/><parameter idref="sigma2_2"/>
      <likelihood idref="lnL"/>
    </log>
  </mcmc>
</beast>
