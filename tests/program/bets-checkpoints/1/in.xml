<?xml version="1.0" standalone="yes"?>
<!-- Small enough to calculate by hand. Tests make their cases by editing its text. -->
<beast version="1.10.4">
  <taxa id="taxa">
    <taxon id="a"><date value="2000.0"/></taxon>
    <taxon id="b"><date value="1999.75"/></taxon>
    <taxon id="c"><date value="1999.5"/></taxon>
  </taxa>
  <taxa id="pair"><taxon idref="a"/><taxon idref="b"/></taxa>
  <alignment id="alignment" dataType="nucleotide">
    <sequence><taxon idref="a"/>ACGTACGA</sequence>
    <sequence><taxon idref="b"/>ACGTATGC</sequence>
    <sequence><taxon idref="c"/>ACGCACTG</sequence>
  </alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>
  <constantSize id="constant" units="years">
    <populationSize><parameter id="size" value="3.0" lower="0.0"/></populationSize>
  </constantSize>
  <newick id="start">((a:1,b:1):1,c:2);</newick>
  <treeModel id="tree">
    <newick idref="start"/>
    <rootHeight><parameter id="root"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heights"/></nodeHeights>
  </treeModel>
  <tmrcaStatistic id="tmrca"><mrca><taxa idref="pair"/></mrca><treeModel idref="tree"/></tmrcaStatistic>
  <coalescentLikelihood id="coalescent">
    <model><constantSize idref="constant"/></model>
    <populationTree><treeModel idref="tree"/></populationTree>
  </coalescentLikelihood>
  <strictClockBranchRates id="clock"><rate><parameter id="rate" value="0.1"/></rate></strictClockBranchRates>
  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.25 0.25 0.25 0.25"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter id="kappa" value="1.0" lower="0.0"/></kappa>
  </HKYModel>
  <siteModel id="sites">
    <substitutionModel><HKYModel idref="hky"/></substitutionModel>
  </siteModel>
  <treeLikelihood id="treeLikelihood">
    <patterns idref="patterns"/>
    <treeModel idref="tree"/>
    <siteModel idref="sites"/>
    <strictClockBranchRates idref="clock"/>
  </treeLikelihood>
  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="kappa"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="root"/></scaleOperator>
    <uniformOperator weight="1"><parameter idref="heights"/></uniformOperator>
    <narrowExchange weight="1"><treeModel idref="tree"/></narrowExchange>
  <scaleOperator scaleFactor="0.75" weight="1"><parameter idref="rate"/></scaleOperator></operators>
  <mcmc id="mcmc" chainLength="1000" operatorAnalysis="out.ops">
    <joint id="joint">
      <prior id="prior">
        <exponentialPrior id="kappaPrior" mean="2.0"><parameter idref="kappa"/></exponentialPrior>
        <coalescentLikelihood idref="coalescent"/>
      <exponentialPrior mean="0.2"><parameter idref="rate"/></exponentialPrior></prior>
      <likelihood id="likelihood"><treeLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>
    <log logEvery="500"><column label="Joint" dp="4" width="12"><joint idref="joint"/></column></log>
    <log logEvery="100" fileName="out.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <exponentialPrior idref="kappaPrior"/>
      <parameter idref="kappa"/>
      <parameter idref="root"/>
      <tmrcaStatistic idref="tmrca"/>
    </log>
    <logTree logEvery="100" nexusFormat="true" fileName="out.trees">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><strictClockBranchRates idref="clock"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
