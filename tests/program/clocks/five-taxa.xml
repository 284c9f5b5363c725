<?xml version="1.0" standalone="yes"?>
<!-- Tests put their own elements in the places of the words in capitals. -->
<beast version="1.10.4">
  <taxa id="taxa">
    <taxon id="a"><date value="2000.0"/></taxon>
    <taxon id="b"><date value="1999.8" uncertainty="0.5"/></taxon>
    <taxon id="c"><date value="1999.0" precision="0.8"/></taxon>
    <taxon id="d"><date value="1999.5"/></taxon>
    <taxon id="e"><date value="2000.0" uncertainty="1.0"/></taxon>
  </taxa>
  <taxa id="ab"><taxon idref="a"/><taxon idref="b"/></taxa>
  <taxa id="abc"><taxa idref="ab"/><taxon idref="c"/></taxa>
  <alignment id="alignment" dataType="nucleotide">
    <sequence><taxon idref="a"/>AAAAAACCCCCCGGGGGGTTTTTTACGTACGT</sequence>
    <sequence><taxon idref="b"/>AAAAAACCCCCCGGGGGGTTTTTTACGTACGC</sequence>
    <sequence><taxon idref="c"/>GGAAAATTCCCCAAGGGGCTTTTTACGTACGT</sequence>
    <sequence><taxon idref="d"/>AAGAAACCTCCCGGAGGGTTTTTTACGTACGC</sequence>
    <sequence><taxon idref="e"/>AAGAAACCTCCCGGGGGGTTTTTTACGTATGT</sequence>
  </alignment>
  <constantSize id="constant" units="years">
    <populationSize><parameter id="size" value="1.0" lower="0.0"/></populationSize>
  </constantSize>
  <newick id="start">(((a:1,b:0.8):1,c:1):1,(d:1.5,e:2):1);</newick>
  <treeModel id="tree">
    <newick idref="start"/>
    <rootHeight><parameter id="root"/></rootHeight>
    LEAVES
  </treeModel>
  <tmrcaStatistic id="tmrca"><mrca><taxa idref="ab"/></mrca><treeModel idref="tree"/></tmrcaStatistic>
  <coalescentLikelihood id="coalescent">
    <model><constantSize idref="constant"/></model>
    <populationTree><treeModel idref="tree"/></populationTree>
  </coalescentLikelihood>
  <parameter id="rate" value="0.1" lower="0.0"/>
  MODEL
  <rateStatistic id="tipRate" mode="mean" internal="false" external="true">
    <treeModel idref="tree"/><branchRates idref="clock"/>
  </rateStatistic>
  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter value="0.25 0.25 0.25 0.25"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter value="4.0"/></kappa>
  </HKYModel>
  <treeLikelihood id="treeLikelihood">
    <alignment idref="alignment"/>
    <treeModel idref="tree"/>
    <siteModel><substitutionModel><HKYModel idref="hky"/></substitutionModel></siteModel>
    <branchRates idref="clock"/>
  </treeLikelihood>
  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="2"><parameter idref="rate"/></scaleOperator>
    <subtreeLeap size="1.0" weight="8"><treeModel idref="tree"/></subtreeLeap>
    <narrowExchange weight="1"><treeModel idref="tree"/></narrowExchange>
    OPERATORS
  </operators>
  <mcmc id="mcmc" chainLength="400000">
    <joint id="joint">
      <prior id="prior">
        <gammaPrior id="ratePrior" shape="4.0" scale="0.03"><parameter idref="rate"/></gammaPrior>
        <coalescentLikelihood idref="coalescent"/>
        PRIORS
      </prior>
      <likelihood id="likelihood"><treeLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>
    <log logEvery="100" fileName="out.log">
      <likelihood idref="likelihood"/>
      <parameter idref="rate"/>
      <parameter idref="root"/>
      <tmrcaStatistic idref="tmrca"/>
      <rateStatistic idref="tipRate"/>
      COLUMNS
    </log>
    <logTree logEvery="100000" fileName="out.trees"><treeModel idref="tree"/><branchRates idref="clock"/></logTree>
  </mcmc>
</beast>
